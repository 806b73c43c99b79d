"""A run as it was before a revision or a resolve, kept until that is known to stand."""

from __future__ import annotations

import dataclasses
import json
import os
import shutil

from cody.core.faults import reached
from cody.core.files import replace, write_atomically
from cody.runs.folder import RunFolder
from cody.runs.recovery import rollbacks_folder, settle
from cody.services import Services
from cody.store.records import Run
from cody.workspace.copy import DESCRIPTION, open_workspace
from cody.workspace.idle import rebuild_copy
from cody.workspace.patch import DIFF, MANIFEST
from cody.workspace.rebase import carry_over
from cody.workspace.removal import remove_folder

_FILES = (DESCRIPTION, MANIFEST, DIFF)  # the contents of a patch stay in the run's folder anyway


class Rollback:
    """The caller holds the run's lock. One that `outlives_a_kill` is restored by recovery."""

    def __init__(self, services: Services, run_id: str, *, outlives_a_kill: bool) -> None:
        self._services, self._folder = services, RunFolder(services.folders, run_id)
        self._path = self._folder.path / "rollback"
        if outlives_a_kill:
            self._path = rollbacks_folder(services.folders) / run_id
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
        reached("resolve.saved")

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
