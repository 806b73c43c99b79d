"""Moves a run onto a new start: the user's files as they are now, plus its parents' patches."""

from __future__ import annotations

from dataclasses import replace

from cody.config.project import load_project
from cody.core.errors import CodyError
from cody.messages import msg
from cody.runs.folder import RunFolder, record_patch
from cody.runs.parents import start_layers
from cody.runs.plan import copy_options
from cody.services import Services
from cody.store.records import Run
from cody.workspace.copy import Workspace
from cody.workspace.patch import load_patch
from cody.workspace.rebase import rebase


def move_to_new_start(
    services: Services, run: Run, *, with_markers: bool = False, only_if_moved: bool = False
) -> Workspace:
    """Merge the patch, and leave it untested. The caller holds the lock, and saves the run.

    Raises `Conflict` with nothing changed. Parts that were applied become the user's own files.
    """
    folder = RunFolder(services.folders, run.id)
    before = folder.workspace(run)
    freeze_leftovers(services, run)
    moved, patch, applied = run.model_copy(), load_patch(before), run.applied_paths
    rest = replace(patch, changes=[it for it in patch.changes if it.path not in applied])
    workspace, patch = rebase(
        before,
        rest,
        copy_options(services.config, load_project(before.root, services.folders)),
        on=start_layers(services, moved),
        with_markers=with_markers,
        only_if_moved=only_if_moved,
        before_swap=lambda: _void_evidence(services, run),
    )
    run.builds_on, run.parent_legs = moved.builds_on, moved.parent_legs
    if workspace is not before:
        record_patch(run, patch)
        run.landings, run.withheld = {}, list(workspace.encrypted)
    return workspace


def freeze_leftovers(services: Services, run: Run) -> None:
    """An unfinished run's copy may hold more than its patch, as when that was too large."""
    folder = RunFolder(services.folders, run.id)
    if not run.finished and folder.workspace(run).copy.exists():
        folder.freeze_patch(run)
        services.runs.save(run)


def catch_up(services: Services, run: Run) -> bool:
    """Before a revision: rebase if the files have moved on and that is clean. Says if it did."""
    start = RunFolder(services.folders, run.id).workspace(run).start
    try:
        moved = move_to_new_start(services, run, only_if_moved=True).start != start
    except CodyError as error:
        run.warn(msg("land.not_caught_up", error=error))
        return False
    services.runs.save(run)
    return moved


def _void_evidence(services: Services, run: Run) -> None:
    """Even the same patch has yet to be tested on another tree."""
    run.void_evidence()
    services.runs.save(run)
