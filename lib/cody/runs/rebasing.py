"""Moves a run onto a new start, and back again if the revision or the resolve does not stand."""

from __future__ import annotations

import dataclasses
import json
import os
import shutil
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.files import replace, write_atomically
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.runs.folder import RunFolder, record_patch
from cody.runs.leg import settle
from cody.runs.parents import start_layers
from cody.runs.plan import copy_options, project_of
from cody.runs.services import Services
from cody.workspace.apply.rebase import carry_over, rebase
from cody.workspace.copy.create import DESCRIPTION, Workspace, open_workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.patch.frozen import DIFF, MANIFEST, load_patch
from cody.workspace.patch.idle import rebuild_copy

_FILES = (DESCRIPTION, MANIFEST, DIFF)  # the contents of a patch stay in the run's folder anyway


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
    rest = dataclasses.replace(
        patch, changes=[it for it in patch.changes if it.path not in applied]
    )
    workspace, patch = rebase(
        before,
        rest,
        copy_options(services.config, project_of(run, services.config), run.terms),
        on=start_layers(services, moved),
        with_markers=with_markers,
        only_if_moved=only_if_moved,
        before_swap=lambda: _void_evidence(services.runs, run),
    )
    run.amend(on=moved.terms.on, parent_legs=moved.terms.parent_legs)
    if workspace is not before:
        record_patch(run, patch)
        run.delivery, run.withheld = run.delivery.without_landings(), list(workspace.encrypted)
    return workspace


def freeze_leftovers(services: Services, run: Run) -> None:
    """An unfinished run's copy may hold more than its patch, as when that was too large."""
    folder = RunFolder(services.folders, run.id)
    if not run.progress.finished and folder.workspace(run).copy.exists():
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


def _void_evidence(records: RunRecords, run: Run) -> None:
    """Even the same patch has yet to be tested on another tree."""
    run.void_evidence()
    records.save(run)


class Rollback:
    """The caller holds the run's lock. One that `outlives_a_kill` is restored by recovery."""

    def __init__(self, services: Services, run_id: str, *, outlives_a_kill: bool) -> None:
        self._services, self._folder = services, RunFolder(services.folders, run_id)
        self._path = self._folder.path / "rollback"
        if outlives_a_kill:
            self._path = Path(services.folders.rollbacks) / run_id
        self._record, self._sizes = self._path / "run.json", self._path / "sizes.json"

    def save(self, run: Run, *, with_files: bool) -> None:
        """`with_files` is for an attempt that may replace the start or the patch."""
        self.drop()
        self._path.mkdir(mode=0o700, parents=True)
        for name in _FILES if with_files else ():
            shutil.copyfile(self._folder.path / name, self._path / name)
        sizes = {str(file): file.stat().st_size for file in self._folder.growing_files()}
        write_atomically(self._sizes, json.dumps(sizes).encode())
        write_atomically(self._record, run.dump().encode())
        fault_point("resolve.saved")

    def drop(self) -> None:
        remove_folder(self._record)
        remove_folder(self._path)

    def restore(self) -> None:
        """Put back the start, the patch, the conversations and the record, and release the hold."""
        if self._record.exists():
            run = Run.load(self._record.read_text(encoding="utf-8"))
            sizes = json.loads(self._sizes.read_bytes()) if self._sizes.exists() else {}
            for file, size in sizes.items():
                os.truncate(file, size)
            if (self._path / MANIFEST).exists():
                self._restore_files(run)
            fault_point("resolve.restoring")
            run.unsaved_events.append("restore")
            settle(self._services, run)
        self.drop()

    def _restore_files(self, run: Run) -> None:
        attempt, copy = self._path / "copy", open_workspace(self._folder.path).copy
        if copy.exists() and not attempt.exists():
            replace(copy, attempt)
        remove_folder(copy)
        for name in _FILES:
            write_atomically(self._folder.path / name, (self._path / name).read_bytes())
        if run.ignored:  # work that is in the copy alone
            rebuild_copy(workspace := open_workspace(self._folder.path))
            carry_over(dataclasses.replace(workspace, copy=attempt), workspace, run.ignored)
