"""Finished patches: checking, applying, landing, undoing and rebasing them."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cody.app.client.base import Connection, Dollars, nano
from cody.app.client.work import Watching
from cody.app.notify.updates import after_change
from cody.app.report.proof import ProofView, proof_view, verdict_rows
from cody.app.report.run_view import RunView, view_of
from cody.app.report.views import Row, Tone, View
from cody.base.core.errors import CodyError, Refused
from cody.base.core.findings import Finding
from cody.base.core.secrets import mask
from cody.base.core.text import shell_word
from cody.base.messages import joined, msg
from cody.base.store.records import ChangedFile, Commit, Run
from cody.landing.outcome import Landing, LandOptions, Left
from cody.runs.lessons import Lessons
from cody.runs.orders import Watcher
from cody.runs.services import Services

if TYPE_CHECKING:
    from typing_extensions import Unpack

SOME_LANDED = 5


@dataclass(frozen=True)
class LandingView(View):
    """In a dry run, `landed` has the runs that would land."""

    root: str
    landed: list[str]
    left: list[Left]
    test_runs: int
    changes: list[ChangedFile]
    commits: list[str]  # those that hold the patches
    commits_made: list[Commit]  # all, in order
    notes: list[str]
    dry_run: bool
    branch: str | None
    next: str | None

    def as_json(self) -> dict[str, Any]:
        return {**super().as_json(), "left": [left.as_json() for left in self.left]}

    @property
    def exit_code(self) -> int:
        if not self.landed:
            return Refused.exit_code
        return SOME_LANDED if self.left else 0

    @property
    def tone(self) -> Tone:
        return "bad" if not self.landed else "attention" if self.left else "good"

    @property
    def headline(self) -> str:
        n, total = len(self.landed), len(self.landed) + len(self.left)
        if not total:
            return msg("land.nothing_to_land")
        place = msg("branch.place", name=self.branch) if self.branch else self.root
        news = "land.would_land" if self.dry_run else "land.landed"
        counted = msg(news, n=n, total=total, place=place) if n else msg("land.none_landed")
        runs = msg("land.test_runs", n=self.test_runs) if self.test_runs else ""
        return joined(" ", [counted, runs])


def land(
    client: Connection,
    run_ids: Sequence[str] | None = None,
    *,
    patch_hashes: Mapping[str, str] | None = None,
    dry_run: bool = False,
    commit: bool = False,
    branch: str | None = None,
    reviewed: bool = False,
    accept_old_failures: bool = False,
    accept_test_changes: bool = False,
    proven: bool = False,
    on_progress: Callable[[str], None] = lambda text: None,
) -> LandingView:
    """Merge patches onto today's files, test them together, and write those that pass.

    None stands for all of the project's that pass their check, or with `proven` for those of
    that verdict. `patch_hashes` maps ids to the patches that the caller has seen: if one has
    changed since, nothing lands.
    """
    from cody.landing.land import land_all, land_runs

    names = [run_ids] if isinstance(run_ids, str) else run_ids
    if names is not None and (proven or not names):
        raise CodyError(msg("land.name_runs"), wrong_call=True)
    with client.opened() as services:
        seen = (patch_hashes or {}).items()
        options = LandOptions(
            dry_run=dry_run,
            commit=commit,
            branch=branch,
            reviewed=reviewed,
            accept_old_failures=accept_old_failures,
            accept_test_changes=accept_test_changes,
            patch_hashes={services.runs.find(name).id: digest for name, digest in seen},
            on_progress=on_progress,
        )
        if names is None:
            root = client.own_project(services) or client.project()
            with client.turn(root, changes=not dry_run):
                outcome = land_all(services, root, options, proven=proven)
        else:
            runs = [client.find(services, name, "patch") for name in names]
            with client.turn(runs[0].root, changes=not dry_run):
                outcome = land_runs(services, runs, options)
        after_change(services)
    step = next_after(outcome, options)
    commits = [it.id for it in outcome.commits_made if it.holds == "patch"]
    return LandingView(**vars(outcome), commits=commits, dry_run=dry_run, branch=branch, next=step)


def next_after(outcome: Landing, options: LandOptions) -> str | None:
    if not outcome.landed:
        return None
    if options.dry_run:
        return " ".join(["cody land", *outcome.landed, *options.flags])
    if options.branch:
        return msg("branch.next", name=shell_word(options.branch))
    return msg("land.next_undo", run=outcome.landed[0])


@dataclass(frozen=True)
class DiffView(View):
    run_id: str
    patch: str  # the file's path
    patch_hash: str | None
    diff: str
    since: str | None  # the hash of the earlier patch, if `diff` has only what changed since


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
    left_in: list[str]  # the landing's other runs, if one was taken back alone


def diff(client: Connection, run_id: str = "last", *, since_review: bool = False) -> DiffView:
    """A run's patch, for reading: secrets are masked.

    With `since_review`, only what has changed since the user last read another form of it.
    """
    from cody.workspace.patch.reading import last_read, readable

    with client.opened() as services:
        run = client.find(services, run_id, "patch")
        if run.status == "running":
            raise CodyError(msg("runs.busy", run=run.id), code="busy")
        if not run.patch or not run.has_patch:
            raise CodyError(msg("patches.no_patch", run=run.id), code="no_patch")
        folder = Path(run.patch).parent
        since = last_read(folder, run.patch_hash) if since_review else None
        with readable(Path(run.root), folder, since) as patch:
            text = mask(patch.diff.read_bytes().decode(errors="replace")).replace("\r\n", "\n")
    return DiffView(run.id, run.patch, run.patch_hash, text, since.hash if since else None)


def note_read(client: Connection, run_id: str, *, patch_hash: str | None) -> None:
    """Remember that the user has read this patch, unless the run has another by now."""
    from cody.workspace.patch.reading import note_read

    with client.opened() as services:
        run = client.find(services, run_id, "patch")
        if run.patch and run.has_patch and run.files and run.patch_hash == patch_hash:
            note_read(Path(run.patch).parent)


def accept_test_changes(client: Connection, run_id: str, *, patch_hash: str) -> RunView:
    """Agree with this patch's changed expectations, so that it can land like any other."""
    from cody.landing.apply import accept_changed_tests

    with client.changing(run_id) as (services, run):
        return view_of(accept_changed_tests(services, run, patch_hash))


def check(client: Connection, run_id: str = "last", *, reviewed: bool = False) -> CheckView:
    """Say what stands between a patch and `apply`, and change nothing."""
    from cody.landing.apply import check_run

    with client.opened() as services:
        run = client.find(services, run_id, "patch")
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
    client: Connection,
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

    with client.changing(run_id) as (services, run), client.turn(run.root):
        run = services.runs.find(run.id)
        if only or branch is not None or (run.delivery.landings and run.status != "applied"):
            options = LandOptions(
                commit=commit,
                branch=branch,
                reviewed=reviewed,
                accept_old_failures=accept_old_failures,
                accept_test_changes=accept_test_changes,
                patch_hashes={run.id: patch_hash} if patch_hash is not None else {},
                only=[_from_root(client, run, path) for path in only],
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
    return AppliedView(**vars(view_of(run)), notes=checked.notes, written=run.files, branch=None)


def undo(client: Connection, run_id: str = "last", *, alone: bool = False) -> UndoneView:
    """Take back a run's apply, or its whole landing unless `alone`. "last" is the latest."""
    from cody.landing.undo import landed_with, undo_run

    with client.changing(run_id, "applied") as (services, run), client.turn(run.root):
        left_in = [it.id for it in landed_with(services.runs, run)] if alone else []
        runs, restored = undo_run(services, run, alone=alone)
    undone = [it.id for it in runs]
    return UndoneView(**vars(view_of(runs[0])), undone=undone, restored=restored, left_in=left_in)


def rebase(
    client: Connection,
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
    with client.changing(run_id) as (services, run):
        if resolve:
            return view_of(rebase_and_resolve(services, run, test, most, Watcher(**watching)))
        return view_of(rebase_run(services, run, test))


def discard(client: Connection, run_id: str, *, lesson: str | None = None) -> RunView:
    """Delete a run's copy, patch and conversation. Its cost stays on record.

    A `lesson` is the reason, to be kept for the project's later workers.
    """
    from cody.landing.apply import discard_run

    with client.changing(run_id, "any") as (services, run):
        if lesson and run.root:
            Lessons(client.folders, run.project_root).add(lesson)
        return view_of(discard_run(services, run))


def _from_root(client: Connection, run: Run, typed: str) -> str:
    """A path typed from where the user stands or, as cody shows it, from the root."""
    typed = typed.replace("\\", "/")
    here, root = Path(client.path(typed)), Path(run.root)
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


def prepare(
    client: Connection,
    run_id: str,
    *,
    patch_hash: str,
    setup: str | None = None,
    **watching: Unpack[Watching],
) -> RunView:
    """Run `setup`, with the network, on the patch with this hash, and test it again.

    A worker that was waiting for the patch's new packages then goes on.
    """
    from cody.landing.resolve import go_on_with_packages, prepare_run

    with client.changing(run_id) as (services, run):
        run = prepare_run(services, run.id, patch_hash, setup)
        return view_of(go_on_with_packages(services, run, Watcher(**watching)))
