"""The client's methods for a finished patch."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cody.client.base import Dollars, nano
from cody.client.landing import LandingMethods, next_after
from cody.client.work import Watching
from cody.core.errors import CodyError, Refused
from cody.core.findings import Finding
from cody.core.secrets import mask
from cody.landing.outcome import LandOptions
from cody.messages import msg
from cody.report.proof import ProofView, proof_view, verdict_rows
from cody.report.run_view import RunView, view_of
from cody.report.views import Row, View
from cody.runs.orders import Watcher
from cody.services import Services
from cody.store.records import ChangedFile, Run

if TYPE_CHECKING:
    from typing_extensions import Unpack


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
    proof: ProofView | None = None
    rows: list[Row] = field(default_factory=list, repr=False)  # the verdict, for people


@dataclass(frozen=True)
class AppliedView(RunView):
    """`findings` has those that were forced."""

    notes: list[str]
    written: list[ChangedFile]  # by this call: all of the patch, or a part
    branch: str | None


@dataclass(frozen=True)
class UndoneView(RunView):
    undone: list[str]  # the ids of all runs of the landing
    restored: list[str]  # paths


class PatchMethods(LandingMethods):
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
        return CheckView(
            run.id,
            not checked.findings,
            checked.findings,
            checked.notes,
            proof_view(run),
            verdict_rows(run),
        )

    def apply(
        self,
        run_id: str = "last",
        *,
        patch_hash: str | None = None,
        reviewed: bool = False,
        force_check: str | None = None,
        commit: bool = False,
        only: Sequence[str] = (),
        branch: str | None = None,
        accept_old_failures: bool = False,
        accept_test_changes: bool = False,
    ) -> AppliedView:
        """Check a patch and write it into the project. With `patch_hash`, refuse any other.

        `only` names files or folders, for a part of it. A `branch` is written in place of files.
        """
        from cody.landing.apply import apply_run, forcing_reason

        with self._changing(run_id) as (services, run), self._turn(run.root):
            run = services.runs.find(run.id)
            if only or branch is not None or (run.landings and run.status != "applied"):
                options = LandOptions(
                    commit=commit,
                    branch=branch,
                    reviewed=reviewed,
                    accept_old_failures=accept_old_failures,
                    accept_test_changes=accept_test_changes,
                    patch_hashes={run.id: patch_hash} if patch_hash is not None else {},
                    only=[self._from_root(run, path) for path in only],
                    forced=forcing_reason(force_check),
                )
                return _apply_by_landing(services, run, options)
            run, checked = apply_run(
                services,
                run,
                reviewed=reviewed,
                force=force_check,
                commit=commit,
                patch_hash=patch_hash,
                accept_test_changes=accept_test_changes,
                accept_old_failures=accept_old_failures,
            )
        return AppliedView(
            **vars(view_of(run)), notes=checked.notes, written=run.files, branch=None
        )

    def undo(self, run_id: str = "last") -> UndoneView:
        """Take back a run's apply, or its whole landing. "last" is the project's latest."""
        from cody.landing.undo import undo_run

        with self._changing(run_id, "applied") as (services, run), self._turn(run.root):
            runs, restored = undo_run(services, run)
        return UndoneView(
            **vars(view_of(runs[0])), undone=[it.id for it in runs], restored=restored
        )

    def rebase(
        self,
        run_id: str = "last",
        *,
        test: str | None = None,
        resolve: bool = False,
        budget: Dollars | None = None,
        **watching: Unpack[Watching],
    ) -> RunView:
        """Merge a patch onto the files as they are now, and test it again, with `test` if given.

        With `resolve`, a conflict or a failing test goes back to the worker, for at most `budget`.
        """
        from cody.landing.apply import rebase_run
        from cody.landing.resolve import DEFAULT_BUDGET_USD, rebase_and_resolve

        if budget is not None and not resolve:
            raise CodyError(msg("land.budget_without_resolve"), wrong_call=True)
        most = nano(DEFAULT_BUDGET_USD if budget is None else budget)
        with self._changing(run_id) as (services, run):
            if resolve:
                return view_of(rebase_and_resolve(services, run, test, most, Watcher(**watching)))
            return view_of(rebase_run(services, run, test))

    def discard(self, run_id: str) -> RunView:
        """Delete a run's copy, patch and conversation. Its cost stays on record."""
        from cody.landing.apply import discard_run

        with self._changing(run_id, "any") as (services, run):
            return view_of(discard_run(services, run))

    def _from_root(self, run: Run, typed: str) -> str:
        """A path typed from where the user stands or, as cody shows it, from the root."""
        typed = typed.replace("\\", "/")
        here, root = Path(self._path(typed)), Path(run.root)
        here = here.parent.resolve() / here.name
        if here.is_relative_to(root):
            below = here.relative_to(root).as_posix()
            if here.exists() or any(f"{it.path}/".startswith(f"{below}/") for it in run.files):
                return below
        return posixpath.normpath(typed)


def _apply_by_landing(services: Services, run: Run, options: LandOptions) -> AppliedView:
    """A part of a patch, its rest and a branch are merged and tested anew, as a landing is."""
    from cody.landing.land import land_runs

    outcome = land_runs(services, [run], options)
    for left in outcome.left:
        message = msg("land.not_applied", run=run.id, why=left.message, fix=left.fix)
        raise Refused(message, run_id=run.id, status=run.public_status, left=[left.as_json()])
    run = services.runs.find(run.id)
    view, notes = vars(view_of(run)), outcome.notes
    if options.branch:
        view |= {"next": next_after(outcome, options), "commit": outcome.commits_made[0].id}
    elif run.status != "applied":
        notes.append(msg("land.part_applied", run=run.id))
    return AppliedView(**view, notes=notes, written=outcome.changes, branch=options.branch)
