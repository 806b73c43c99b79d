"""A landing: merge patches onto the tree as it is now, test the result, and write exactly that."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cody.core import clock
from cody.core.errors import CodyError, Refused
from cody.core.faults import reached
from cody.landing.apply import record_event
from cody.landing.candidates import Candidate, admit, waiting_runs
from cody.landing.outcome import LandOptions, Left, Outcome
from cody.landing.selection import Selection
from cody.landing.trials import Series, Trials
from cody.landing.writing import commit_message, described, write_patch
from cody.messages import msg
from cody.proof.verdict import verdict_of
from cody.runs.folder import RunFolder
from cody.runs.landings import drop_unused_landings, new_landing
from cody.runs.parents import with_ancestors
from cody.services import Services
from cody.store.records import ChangedFile, Run
from cody.workspace.apply import drift
from cody.workspace.blobs import Blobs
from cody.workspace.branch import has_uncommitted_work, require_new_branch, write_branch
from cody.workspace.copy import Workspace
from cody.workspace.git import current_head
from cody.workspace.patch import Patch
from cody.workspace.removal import remove_folder
from cody.workspace.stored import listed


def land_all(services: Services, root: str, options: LandOptions, *, proven: bool) -> Outcome:
    """Land the project's patches that pass their own check, or only the proven ones among them."""
    waiting = waiting_runs(services, root)
    chosen = [run for run in waiting if not proven or verdict_of(run) == "proven"]
    outcome = _land(
        services, root, chosen, replace(options, accept_test_changes=False), named=False
    )
    if others := [run.id for run in waiting if run not in chosen]:
        outcome.notes.append(msg("proof.not_proven", n=len(others), runs=listed(others)))
    if options.accept_test_changes:
        outcome.notes.append(msg("proof.accept_needs_names"))
    return outcome


def land_runs(services: Services, runs: Sequence[Run], options: LandOptions) -> Outcome:
    if other := next((run for run in runs if run.root not in ("", runs[0].root)), None):
        raise CodyError(msg("land.other_project", run=other.id), code="other_project")
    return _land(services, runs[0].root, runs, options, named=True)


def _land(
    services: Services, root: str, runs: Sequence[Run], options: LandOptions, *, named: bool
) -> Outcome:
    if options.branch is not None:
        if options.commit:
            raise CodyError(msg("land.commit_or_branch"), wrong_call=True)
        require_new_branch(Path(root), options.branch)
    wanted = {run.id for run in runs}
    ordered = [run for run in with_ancestors(services, runs) if run.id in wanted]
    outcome, candidates = Outcome(root), []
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
    services: Services, candidates: Series, options: LandOptions, outcome: Outcome
) -> None:
    folder = new_landing(services)
    try:
        with folder.owned(), folder.temp() as temp:
            trials = Trials(services.config, folder, temp, candidates, options)
            reached("land.copied")
            selection = Selection(trials, options)
            kept, left = selection.choose(candidates)
            outcome.notes += selection.notes
            outcome.left += left
            outcome.test_runs = trials.trees_tested
            if kept:
                _write(services, trials.workspace, trials.patch(kept), kept, options, outcome)
            _drop_scratch(folder)
    finally:
        drop_unused_landings(services)


def _write(
    services: Services,
    workspace: Workspace,
    patch: Patch,
    kept: Series,
    options: LandOptions,
    outcome: Outcome,
) -> None:
    reached("land.chosen")
    outcome.landed = [candidate.run.id for candidate in kept]
    outcome.changes = [ChangedFile.model_validate(it, from_attributes=True) for it in patch.changes]
    if not outcome.test_runs:
        outcome.notes.append(msg("land.untested"))
    if options.branch is not None:
        _write_branch(services, workspace, kept, options, outcome)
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
            run.landings[landing] = [edit.path for edit in candidate.layer.edits]
            if candidate.is_whole:
                run.findings = list(candidate.forced)
                run.forced = options.forced if candidate.forced else None
                record_event(services, run, "apply")
            else:
                run.applied_at = clock.now()
                run.unsaved_events.append("apply_part")
                services.runs.save(run)
            reached("land.recording")


def _write_branch(
    services: Services, workspace: Workspace, kept: Series, options: LandOptions, outcome: Outcome
) -> None:
    root, name, blobs = workspace.root, options.branch or "", Blobs(workspace.folder)
    commits = [(candidate.layer, commit_message([candidate.run])) for candidate in kept]
    made = write_branch(root, name, commits, blobs, dry_run=options.dry_run)
    outcome.commits_made = [described(root, commit, "patch") for commit in made]
    if outcome.test_runs and (has_uncommitted_work(root) or current_head(root) != workspace.head):
        outcome.notes.append(msg("branch.untested_without"))
    for candidate, commit in zip(kept, outcome.commits_made, strict=False):
        candidate.run.commits.append(commit)
        if candidate.is_whole:
            candidate.run.branch = name
            candidate.run.unsaved_events.append("branch")
        services.runs.save(candidate.run)


def _drop_scratch(folder: RunFolder) -> None:
    """Keep what `undo` needs: the description, the patch with its contents, and the receipt."""
    for path in folder.path.iterdir():
        if path.is_dir() and path != Blobs(folder.path).folder:
            remove_folder(path)
