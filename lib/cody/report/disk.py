"""How much of the disk the runs take. A folder is measured once, not at each `cody status`."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from pathlib import Path

from cody.core.files import MB, size_label, write_atomically
from cody.core.paths import Folders
from cody.messages import msg
from cody.store.records import Run

MUCH = 2048 * MB
MEASURING_SECONDS = 0.25  # the folders that are left over wait for the next call


def disk_warning(folders: Folders, running: list[Run]) -> str | None:
    """When the runs take much, or more than the disk has left."""
    if not os.path.isdir(folders.runs):
        return None
    size = _size_of_runs(folders, {run.id for run in running})
    free = shutil.disk_usage(folders.runs).free
    if size < min(MUCH, free):
        return None
    return msg("status.disk", size=size_label(size), free=size_label(free))


def _size_of_runs(folders: Folders, growing: set[str]) -> int:
    note = os.path.join(folders.state, "sizes.json")
    known: dict[str, int] = {}
    with contextlib.suppress(OSError, ValueError), open(note, "rb") as file:
        known = json.load(file)
    sizes, deadline = {}, time.monotonic() + MEASURING_SECONDS
    for name in set(os.listdir(folders.runs)) - growing:
        with contextlib.suppress(OSError):
            # A new leg or a removed copy changes the folder's own time.
            version = f"{name} {os.stat(folders.run(name)).st_mtime_ns}"
            if version in known:
                sizes[version] = known[version]
            elif time.monotonic() < deadline:
                from cody.workspace.removal import folder_size

                sizes[version] = folder_size(Path(folders.run(name)))
    if sizes != known:
        with contextlib.suppress(OSError):
            write_atomically(note, json.dumps(sizes).encode())
    return sum(sizes.values())
