"""A landing: merge patches onto the tree as it is now, test the result, and write exactly that."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cody.base.core import clock
from cody.base.core.errors import CodyError, Refused
from cody.base.core.faults import fault_point
from cody.base.messages import msg
from cody.base.store.records import ChangedFile, LeftOut, Run
from cody.base.store.runs import RunRecords
from cody.landing.apply import commit_message, described, record_event, write_patch
from cody.landing.candidates import Candidate, admit, waiting_runs
from cody.landing.merging import Series, merge_tester
from cody.landing.outcome import Landing, LandOptions, Left
from cody.landing.selection import PatchChooser
from cody.proof.verdict import verdict_of
from cody.runs.clean import drop_unused_landings, new_landing
from cody.runs.folder import RunFolder
from cody.runs.parents import with_ancestors
from cody.runs.services import Services
from cody.workspace.apply.branch import has_uncommitted_work, require_new_branch, write_branch
from cody.workspace.apply.writing import drift
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.git.calls import current_head
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import listed
from cody.workspace.patch.frozen import Patch


def land_all(services: Services, root: str, options: LandOptions, *, proven: bool) -> Landing:
    """Land the project's patches that pass their own check, or only the proven ones among them."""
    waiting = waiting_runs(services.runs, root)
    root = waiting[0].root if waiting else root
    waiting = [run for run in waiting if run.root == root]
    chosen = [run for run in waiting if not proven or verdict_of(run) == "proven"]
    outcome = _land(
        services, root, chosen, replace(options, accept_test_changes=False), named=False
    )
    if others := [run.id for run in waiting if run not in chosen]:
        outcome.notes.append(msg("proof.not_proven", n=len(others), runs=listed(others)))
    if options.accept_test_changes:
        outcome.notes.append(msg("proof.accept_needs_names"))
    return outcome


def land_runs(services: Services, runs: Sequence[Run], options: LandOptions) -> Landing:
    require_one_project(runs)
    return _land(services, runs[0].root, runs, options, named=True)


def require_one_project(runs: Sequence[Run]) -> None:
    if other := next((run for run in runs if run.root not in ("", runs[0].root)), None):
        raise CodyError(msg("land.other_project", run=other.id), code="other_project")


def _land(
    services: Services, root: str, runs: Sequence[Run], options: LandOptions, *, named: bool
) -> Landing:
    if options.branch is not None:
        if options.commit:
            raise CodyError(msg("land.commit_or_branch"), wrong_call=True)
        require_new_branch(Path(root), options.branch)
    wanted = {run.id for run in runs}
    ordered = [run for run in with_ancestors(services, runs) if run.id in wanted]
    outcome, candidates = Landing(root), []
    with contextlib.ExitStack() as locks:
        for verdict in admit(services, ordered, options, locks):
            if isinstance(verdict, Candidate):
                candidates.append(verdict)
            elif named or verdict.reason != "check" or verdict.paths:
                outcome.left.append(verdict)
            else:
                outcome.notes.append(_not_taken(verdict))
        if candidates:
            _test_and_write(services, candidates, options, outcome)
    return outcome


def _not_taken(left: Left) -> str:
    return msg("land.not_taken", run=left.run_id, why=left.message)


def _test_and_write(
    services: Services, candidates: Series, options: LandOptions, outcome: Landing
) -> None:
    if len({candidate.branch for candidate in candidates}) > 1:
        raise CodyError(msg("land.several_branches"), code="other_branch")
    folder = new_landing(services.folders)
    try:
        with folder.owned(), folder.temp() as temp:
            tester = merge_tester(services.config, folder, temp, candidates, options)
            fault_point("land.copied")
            selection = PatchChooser(tester, options)
            kept, left = selection.choose(candidates)
            outcome.notes += selection.notes
            outcome.left += left
            outcome.test_runs = tester.trees_tested
            if not (options.dry_run or options.only):
                _note_left_out(services.runs, left)
            if kept:
                _write(services, tester.workspace, tester.patch(kept), kept, options, outcome)
            _drop_scratch(folder)
    finally:
        drop_unused_landings(services)


def _note_left_out(records: RunRecords, left: Sequence[Left]) -> None:
    """Only the note is saved: the user's word on a patch counts where the patch lands."""
    for it in left:
        if it.reason in ("conflict", "tests"):
            run = records.find(it.run_id)
            run.delivery.left_out = LeftOut(reason=it.reason, message=it.message, runs=it.runs)
            records.save(run)


def _write(
    services: Services,
    workspace: Workspace,
    patch: Patch,
    kept: Series,
    options: LandOptions,
    outcome: Landing,
) -> None:
    fault_point("land.chosen")
    outcome.landed = [candidate.run.id for candidate in kept]
    outcome.changes = [ChangedFile.model_validate(it, from_attributes=True) for it in patch.changes]
    if not outcome.test_runs:
        outcome.notes.append(msg("land.untested"))
    if options.branch is not None:
        _write_branch(services.runs, workspace, kept, options, outcome)
    elif not options.dry_run:
        if changed := drift(workspace, patch):
            raise Refused(msg("land.changed_meanwhile", paths=listed(changed)), code="drift")
        record = partial(_record, services, workspace.folder.name, kept, options)
        runs = [candidate.run for candidate in kept]
        outcome.commits_made = write_patch(
            services, workspace, patch, runs, record, commit=options.commit
        )


def _record(services: Services, landing: str, kept: Series, options: LandOptions) -> None:
    """One transaction, which decides whether an interrupted landing is finished or rolled back."""
    with services.database.transaction():
        for candidate in kept:
            run = candidate.run
            run.delivery.landings[landing] = [edit.path for edit in candidate.layer.edits]
            if candidate.is_whole:
                run.observe(findings=list(candidate.forced))
                run.delivery.forced = options.forced if candidate.forced else None
                record_event(services, run, "apply")
            else:
                run.delivery.applied_at = clock.now()
                run.unsaved_events.append("apply_part")
                services.runs.save(run)
            fault_point("land.recording")


def _write_branch(
    records: RunRecords, workspace: Workspace, kept: Series, options: LandOptions, outcome: Landing
) -> None:
    root, name, blobs = workspace.root, options.branch or "", Blobs(workspace.folder)
    commits = [(candidate.layer, commit_message([candidate.run])) for candidate in kept]
    made = write_branch(root, name, workspace.head or "", commits, blobs, dry_run=options.dry_run)
    outcome.commits_made = [described(root, commit, "patch") for commit in made]
    has_more = has_uncommitted_work(root) or current_head(root) != workspace.head
    if outcome.test_runs and has_more and not workspace.branch:
        outcome.notes.append(msg("branch.untested_without"))
    for candidate, commit in zip(kept, outcome.commits_made, strict=False):
        candidate.run.delivery.commits.append(commit)
        if candidate.is_whole:
            candidate.run.delivery.branch = name
            candidate.run.unsaved_events.append("branch")
        records.save(candidate.run)


def _drop_scratch(folder: RunFolder) -> None:
    """Keep what `undo` needs: the description, the patch with its contents, and the receipt."""
    for path in folder.path.iterdir():
        if path.is_dir() and path != Blobs(folder.path).folder:
            remove_folder(path)
