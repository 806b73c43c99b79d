"""The client's methods for a finished patch."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cody.client.base import ClientBase
from cody.core.errors import CodyError
from cody.core.secrets import mask
from cody.messages import msg
from cody.report.run_view import RunView, view_of
from cody.report.views import View
from cody.store.records import Finding


@dataclass(frozen=True)
class DiffView(View):
    run_id: str
    patch: str  # the file's path
    patch_hash: str | None
    diff: str


@dataclass(frozen=True)
class CheckView(View):
    run_id: str
    ok: bool
    findings: list[Finding]
    notes: list[str]


@dataclass(frozen=True)
class AppliedView(RunView):
    """`findings` has those that were forced."""

    notes: list[str]


@dataclass(frozen=True)
class UndoneView(RunView):
    undone: list[str]  # the ids of all runs of the landing
    restored: list[str]  # paths


class PatchMethods(ClientBase):
    def diff(self, run_id: str = "last") -> DiffView:
        """A run's patch, for reading: secrets are masked."""
        with self._opened() as services:
            run = self._find(services, run_id, "patch")
            if run.status == "running":
                raise CodyError(msg("runs.busy", run=run.id), code="busy")
            if not run.patch or not run.has_patch:
                raise CodyError(msg("patches.no_patch", run=run.id), code="no_patch")
            text = mask(Path(run.patch).read_bytes().decode(errors="replace"))
        return DiffView(run.id, run.patch, run.patch_hash, text.replace("\r\n", "\n"))

    def check(self, run_id: str = "last", *, reviewed: bool = False) -> CheckView:
        """Say what stands between a patch and `apply`, and change nothing."""
        from cody.landing.apply import check_run

        with self._opened() as services:
            run = self._find(services, run_id, "patch")
            checked = check_run(services, run, reviewed=reviewed)
        return CheckView(run.id, not checked.findings, checked.findings, checked.notes)

    def apply(
        self,
        run_id: str = "last",
        *,
        patch_hash: str | None = None,
        reviewed: bool = False,
        force_check: str | None = None,
        commit: bool = False,
    ) -> AppliedView:
        """Check a patch and write it into the project. With `patch_hash`, refuse any other."""
        from cody.landing.apply import apply_run

        with self._changing(run_id) as (services, run):
            run, checked = apply_run(
                services,
                run,
                reviewed=reviewed,
                force=force_check,
                commit=commit,
                patch_hash=patch_hash,
            )
        return AppliedView(**vars(view_of(run)), notes=checked.notes)

    def undo(self, run_id: str = "last") -> UndoneView:
        """Take back a run's apply, or its whole landing. "last" is the project's latest."""
        from cody.landing.undo import undo_run

        with self._changing(run_id, "applied") as (services, run):
            runs, restored = undo_run(services, run)
        return UndoneView(
            **vars(view_of(runs[0])), undone=[it.id for it in runs], restored=restored
        )

    def rebase(self, run_id: str = "last", *, test: str | None = None) -> RunView:
        """Merge a patch onto the files as they are now, and test it again, with `test` if given."""
        from cody.landing.apply import rebase_run

        with self._changing(run_id) as (services, run):
            return view_of(rebase_run(services, run, test))

    def discard(self, run_id: str) -> RunView:
        """Delete a run's copy, patch and conversation. Its cost stays on record."""
        from cody.landing.apply import discard_run

        with self._changing(run_id, "any") as (services, run):
            return view_of(discard_run(services, run))
