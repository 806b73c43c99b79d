"""Freeing the disk of old copies. The ledger and the records in it stay as they are."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from pathlib import Path

from cody.core import clock
from cody.runs.folder import Busy, RunFolder
from cody.runs.landings import drop_unused_landings
from cody.runs.recovery import journals_folder
from cody.runs.setup import drop_unused_caches
from cody.services import Services
from cody.store.records import Run
from cody.workspace.apply import unsettled_runs
from cody.workspace.removal import drop_unused_records, folder_size

_SPARED = ("queued", "running", "waiting")


@dataclass(frozen=True)
class OldRun:
    run: Run
    folder: RunFolder
    size: int
    conversations: int  # their share of the size


def old_runs(services: Services, days: float) -> list[OldRun]:
    found, unsettled = [], unsettled_runs(journals_folder(services.folders))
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
