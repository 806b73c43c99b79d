"""A run as it was before an attempt to resolve a conflict, kept until the attempt has succeeded."""

from __future__ import annotations

import dataclasses
import shutil

from cody.core.faults import reached
from cody.core.files import replace, write_atomically
from cody.runs.folder import RunFolder
from cody.runs.recovery import settle, ways_back_folder
from cody.services import Services
from cody.store.records import Run
from cody.workspace.copy import DESCRIPTION, open_workspace
from cody.workspace.idle import rebuild_copy
from cody.workspace.patch import DIFF, MANIFEST
from cody.workspace.rebase import carry_over
from cody.workspace.removal import remove_folder

_FILES = (DESCRIPTION, MANIFEST, DIFF)  # the contents of a patch stay in the run's folder anyway


class WayBack:
    """The caller holds the run's lock."""

    def __init__(self, services: Services, run_id: str) -> None:
        self._services, self._folder = services, RunFolder(services.folders, run_id)
        self._path = ways_back_folder(services.folders) / run_id
        self._record = self._path / "run.json"

    @property
    def is_saved(self) -> bool:
        return self._record.exists()

    def save(self, run: Run) -> None:
        self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in _FILES:
            shutil.copyfile(self._folder.path / name, self._path / name)
        write_atomically(self._record, run.model_dump_json().encode())
        reached("resolve.saved")

    def drop(self) -> None:
        remove_folder(self._record)
        remove_folder(self._path)

    def restore(self) -> None:
        """Put back the start, the patch and the record, and release the attempt's hold."""
        if self.is_saved:
            run = Run.load(self._record.read_text(encoding="utf-8"))
            self._restore_files(run)
            reached("resolve.restoring")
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
