"""Takes back an apply, or the whole landing that a run was part of."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from pathlib import Path

from cody.base.store.records import Run
from cody.landing.apply import record_event
from cody.runs import state
from cody.runs.clean import drop_unused_landings
from cody.runs.folder import RunFolder
from cody.runs.services import Services
from cody.workspace.apply.moving import move_workspace
from cody.workspace.apply.writing import undo_patch
from cody.workspace.copy.create import open_workspace
from cody.workspace.patch.frozen import load_patch


def undo_run(services: Services, run: Run) -> tuple[list[Run], list[str]]:
    """Return the runs that were taken back, the named one first, and the paths restored."""
    folder, journals = RunFolder(services.folders, run.id), Path(services.folders.journals)
    with contextlib.ExitStack() as locks:
        locks.enter_context(folder.owned())
        runs = [run := services.runs.find(run.id)]
        if landing := next(reversed(run.delivery.landings), None):
            runs += _others(services, landing, run, locks)
            workspace = open_workspace(RunFolder(services.folders, landing).path)
            if str(workspace.root) != run.root:  # the run has followed its project
                move_workspace(workspace, Path(run.root), journals)
                workspace = open_workspace(workspace.folder)
        else:
            state.require(run, "undo")
            workspace = folder.workspace(run)
        patch = load_patch(workspace)
        undo_patch(workspace, patch, journals, lambda: _record(services, landing, runs))
    drop_unused_landings(services)
    return runs, [change.path for change in patch.changes]


def _others(services: Services, landing: str, run: Run, locks: contextlib.ExitStack) -> list[Run]:
    names = [other.id for other in services.runs.of_landing(landing) if other.id != run.id]
    for name in names:
        locks.enter_context(RunFolder(services.folders, name).owned())
    return [services.runs.find(name) for name in reversed(names)]


def _record(services: Services, landing: str | None, runs: Sequence[Run]) -> None:
    with services.database.transaction():
        for run in runs:
            run.delivery.landings.pop(landing or "", None)
            if run.status == "applied":
                record_event(services, run, "undo")
            else:
                run.unsaved_events.append("undo_part")
                services.runs.save(run)
