"""Takes back an apply, a whole landing, or one patch of a landing."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from cody.base.core.errors import Refused
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.landing.apply import record_event
from cody.runs import state
from cody.runs.clean import drop_unused_landings, new_landing
from cody.runs.folder import RunFolder
from cody.runs.services import Services
from cody.workspace.apply.moving import move_workspace
from cody.workspace.apply.writing import undo_part, undo_patch
from cody.workspace.copy.create import Workspace, open_workspace
from cody.workspace.copy.stack import FileEdit, Layer, Stacker, differing_sides
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import listed
from cody.workspace.patch.frozen import Patch, load_patch, store_patch


def landed_with(records: RunRecords, run: Run) -> list[Run]:
    """The other runs of the landing that an undo of this one would take back."""
    landing = next(reversed(run.delivery.landings), None)
    return [it for it in records.of_landing(landing) if it.id != run.id] if landing else []


def undo_run(services: Services, run: Run, *, alone: bool = False) -> tuple[list[Run], list[str]]:
    """Return the runs that were taken back, the named one first, and the paths restored."""
    folder, journals = RunFolder(services.folders, run.id), Path(services.folders.journals)
    with contextlib.ExitStack() as locks:
        locks.enter_context(folder.owned())
        runs = [run := services.runs.find(run.id)]
        if landing := next(reversed(run.delivery.landings), None):
            runs += _others(services, run, locks)
            workspace = open_workspace(RunFolder(services.folders, landing).path)
            if str(workspace.root) != run.root:  # the run has followed its project
                move_workspace(workspace, Path(run.root), journals)
                workspace = open_workspace(workspace.folder)
        else:
            state.require(run, "undo")
            workspace = folder.workspace(run)
        if alone and runs[1:]:
            runs, patch = [run], _undo_alone(services, workspace, run, runs[1:])
        else:
            patch = load_patch(workspace)
            undo_patch(workspace, patch, journals, lambda: _record(services, landing, runs))
    drop_unused_landings(services)
    return runs, [change.path for change in patch.changes]


def _undo_alone(services: Services, whole: Workspace, run: Run, others: Sequence[Run]) -> Patch:
    """Put a landing of the others in the place of the whole one. Returns what was written."""
    if children := [it.id for it in others if run.id in it.terms.parent_legs]:
        raise Refused(msg("land.built_on", run=run.id, runs=listed(children)), code="built_on")
    landed, folder = load_patch(whole), new_landing(services.folders)
    with folder.owned():
        shutil.copytree(whole.folder, folder.path)
        rest = open_workspace(folder.path)
        stacker = Stacker(rest.root, landed.after, Blobs(rest.folder))
        attempt = stacker.put(stacker.base, _reverse(services, whole, landed, run, others))
        if attempt.conflicts:
            said = msg("land.entangled", run=run.id, paths=listed(attempt.conflicts))
            raise Refused(said, code="conflict")
        part = store_patch(rest, *stacker.sides(attempt.stack), [])
        store_patch(rest, *differing_sides(landed.before, attempt.stack.files), [])

        def record() -> None:
            with services.database.transaction():
                _record(services, whole.folder.name, [run])
                for other in others:
                    other.delivery.landings = {
                        folder.id if name == whole.folder.name else name: paths
                        for name, paths in other.delivery.landings.items()
                    }
                    services.runs.save(other)

        undo_part(whole, rest, part, Path(services.folders.journals), record)
    return part


def _reverse(
    services: Services, whole: Workspace, landed: Patch, run: Run, others: Sequence[Run]
) -> Layer:
    """The run's edits, backwards. A file that it alone touched goes back byte for byte."""
    folder = RunFolder(services.folders, run.id)
    own = load_patch(folder.workspace(run)).as_layer(run.id, folder.path)
    theirs = {path for other in others for it in other.files for path in (it.path, it.old_path)}
    edits = []
    for edit in (it for it in own.edits if it.path in run.delivery.landings[whole.folder.name]):
        sides = edit.after, edit.before
        if theirs.isdisjoint([edit.path, edit.old_path]):
            sides = landed.after.get(edit.path), landed.before.get(edit.old_path)
        edits.append(FileEdit(edit.path, edit.old_path, *sides))
    return Layer(run.id, edits, folder.path)


def _others(services: Services, run: Run, locks: contextlib.ExitStack) -> list[Run]:
    names = [other.id for other in landed_with(services.runs, run)]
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
