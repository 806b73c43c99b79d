"""A landing's folder. It lies among the runs' and is laid out like them, with one merged patch."""

from __future__ import annotations

import contextlib
import secrets
from pathlib import Path

from cody.confine.tree import end_tree
from cody.runs.folder import Busy, RunFolder
from cody.runs.recovery import journals_folder
from cody.services import Services
from cody.store.records import LANDING_PREFIX


def new_landing(services: Services) -> RunFolder:
    return RunFolder(services.folders, LANDING_PREFIX + secrets.token_hex(4))


def drop_unused_landings(services: Services) -> None:
    """Delete the landings that no run can undo any more, and what a killed one has left."""
    for path in Path(services.folders.runs).glob(f"{LANDING_PREFIX}*"):
        folder = RunFolder(services.folders, path.name)
        with contextlib.suppress(Busy), folder.owned(patience=0):
            is_unsettled = any(journals_folder(services.folders).glob("*.json"))
            runs = services.runs.of_landing(folder.id)
            if not is_unsettled and not any(run.has_patch for run in runs):
                end_tree(folder.id)
                folder.remove_temp()
                folder.remove()
