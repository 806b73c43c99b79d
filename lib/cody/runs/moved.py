"""Lets runs follow a project that has been moved or renamed."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.paths import Folders
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.runs.lessons import Lessons
from cody.runs.services import Services


def follow_project(services: Services, here: str, named: str | None = None) -> Iterator[str]:
    """Give the project `here` the runs whose own is gone and was this one. Yields the news.

    A move on one disk keeps the folder's inode. Other runs follow only when the user names them.
    Since inodes are reused, the files must be alike too.
    """
    moved = set()
    for run_id, root, inode in _without_project(services.folders):
        with contextlib.suppress(CodyError, OSError):  # it is busy or damaged, and stays
            if (run_id == named or inode == os.stat(here).st_ino) and _move(services, run_id, here):
                moved.add(root)
    if moved:
        for run in services.runs.newest("queued"):
            if run.root in moved:
                _save_root(services.runs, run, here)
    for root in sorted(moved):
        old, new = (Lessons(services.folders, it).file for it in (root, here))
        if old.exists() and not new.exists():
            old.rename(new)
        yield msg("workspace.followed", old=root, new=here)


def _without_project(folders: Folders) -> Iterator[tuple[str, str, int | None]]:
    """Read without the workspace package, which would slow every command down."""
    for file in Path(folders.runs).glob("*/workspace.json"):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            fields = json.loads(file.read_bytes())
            if not os.path.isdir(fields["root"]):
                yield file.parent.name, fields["root"], fields.get("inode")


def _move(services: Services, run_id: str, here: str) -> bool:
    from cody.runs.folder import RunFolder
    from cody.workspace.apply.moving import move_workspace, resembles_start
    from cody.workspace.copy.create import open_workspace

    folder = RunFolder(services.folders, run_id)
    with folder.owned(patience=0.2):
        workspace = open_workspace(folder.path)
        if not resembles_start(workspace, Path(here)):
            return False
        _save_root(services.runs, services.runs.find(run_id), here)
        move_workspace(workspace, Path(here), Path(services.folders.journals))
    return True


def _save_root(records: RunRecords, run: Run, root: str) -> None:
    if run.terms.called_from == run.root:
        run.amend(called_from=root)
    run.root = root
    records.save(run)
