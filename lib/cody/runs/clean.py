"""Freeing the disk of old copies, and of landings that can no longer be undone."""

from __future__ import annotations

import contextlib
import secrets
from dataclasses import dataclass
from pathlib import Path

from cody.base.core import clock
from cody.base.core.paths import Folders
from cody.base.store.records import LANDING_PREFIX, Run
from cody.confine.tree import end_tree
from cody.environment.setup import drop_unused_caches
from cody.runs.folder import Busy, RunFolder
from cody.runs.services import Services
from cody.workspace.apply.writing import unsettled_runs
from cody.workspace.copy.removal import drop_unused_records, folder_size

_SPARED = ("queued", "running", "waiting")


@dataclass(frozen=True)
class OldRun:
    run: Run
    folder: RunFolder
    size: int
    conversations: int  # their share of the size


def old_runs(services: Services, days: float) -> list[OldRun]:
    found, unsettled = [], unsettled_runs(Path(services.folders.journals))
    for run in services.runs.newest():
        folder = RunFolder(services.folders, run.id)
        is_old = (run.ended_at or run.created_at) <= clock.now() - days * clock.DAY
        is_needed = run.status in _SPARED or run.id in unsettled
        if is_old and not is_needed and folder.path.exists():
            talk = folder_size(folder.private) if folder.private.exists() else 0
            found.append(OldRun(run, folder, folder_size(folder.path), talk))
    return found


def remove(services: Services, old: list[OldRun]) -> list[OldRun]:
    """Delete the runs' folders, and return those that went. One taken up again meanwhile stays."""
    removed = []
    for each in old:
        with contextlib.suppress(Busy), each.folder.owned(patience=0.2):
            if services.runs.find(each.run.id) == each.run:
                each.folder.remove()
                removed.append(each)
    drop_unused_landings(services)
    drop_unused_caches(services.folders)
    drop_unused_records(Path(services.folders.repositories), Path(services.folders.runs))
    return removed


def new_landing(folders: Folders) -> RunFolder:
    return RunFolder(folders, LANDING_PREFIX + secrets.token_hex(4))


def drop_unused_landings(services: Services) -> None:
    """Delete the landings that no run can undo any more, and what a killed one has left."""
    for path in Path(services.folders.runs).glob(f"{LANDING_PREFIX}*"):
        folder = RunFolder(services.folders, path.name)
        with contextlib.suppress(Busy), folder.owned(patience=0):
            is_unsettled = any(Path(services.folders.journals).glob("*.json"))
            runs = services.runs.of_landing(folder.id)
            if not is_unsettled and not any(run.has_patch for run in runs):
                end_tree(folder.id)
                folder.remove_temp()
                folder.remove()
