"""Until when a worker's own login is at its usage limit."""

from __future__ import annotations

import contextlib
from pathlib import Path

from cody.base.core import clock
from cody.base.core.files import write_atomically
from cody.base.core.paths import Folders


def pause(folders: Folders, worker: str, until: float) -> None:
    write_atomically(Path(folders.state, "paused", worker), str(until).encode())


def pauses(folders: Folders) -> dict[str, float]:
    """By worker, for those that are paused now."""
    found = {}
    for file in Path(folders.state, "paused").glob("*"):
        with contextlib.suppress(OSError, ValueError):
            found[file.name] = float(file.read_bytes())
    return {worker: until for worker, until in found.items() if until > clock.now()}
