"""Measuring and deleting copies. A link is removed or counted as itself, and never followed."""

from __future__ import annotations

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import any_length, remove
from cody.base.messages import msg
from cody.workspace.copy.create import DESCRIPTION
from cody.workspace.copy.record import LATEST
from cody.workspace.git.entries import is_folder, status_of
from cody.workspace.git.stored import explained, load, locked

# Folders can nest further than a path can name. Deeper ones are moved up before they are emptied.
_LONGEST_BELOW = 400


def remove_folder(path: Path) -> None:
    """Delete a folder, also a read-only or missing one, or a file or link in its place."""
    with explained(msg("workspace.doing_remove", path=path)):
        folders = []
        waiting = [top := any_length(path)]
        while waiting:
            name = waiting.pop()
            status = status_of(name)
            if status and is_folder(status):
                if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(name, stat.S_IRWXU)
                if len(os.fsencode(name)) > len(os.fsencode(top)) + _LONGEST_BELOW:
                    os.rename(name, name := os.path.join(top, os.urandom(8).hex()))
                folders.append(name)
                waiting += _children(name)
            elif status:
                remove(name)
        for name in reversed(folders):
            os.rmdir(name)


def folder_size(path: Path) -> int:
    """Return the bytes in a folder, less what cannot be reached."""
    size, waiting = 0, [any_length(path)]
    while waiting:
        name = waiting.pop()
        with suppress(OSError):
            status = os.lstat(name)
            if is_folder(status):
                waiting += _children(name)
            else:
                size += status.st_size
    return size


def drop_unused_records(records: Path, runs_folder: Path) -> int:
    """Delete the records of starts whose runs are all gone, and return the bytes freed."""
    freed = 0
    for project in {record.stem for record in records.glob("*.[0-9]*")}:
        with locked(records, project):
            used = _used_records(runs_folder)
            for record in list(records.glob(f"{project}.[0-9]*")):
                if record.name not in used:
                    freed += folder_size(record)
                    # Without this file, what a kill leaves of the record is never built upon.
                    remove_folder(record / LATEST)
                    remove_folder(record)
    return freed


def _used_records(runs_folder: Path) -> set[str]:
    found = [*runs_folder.glob(f"*/{DESCRIPTION}"), *runs_folder.glob(f"*/rebase/{DESCRIPTION}")]
    used = set()
    for file in found:
        with suppress(CodyError):  # a run that cannot be opened has no use for its record
            used.add(Path(load(file)["record"]).name)
    return used


def _children(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except (FileNotFoundError, PermissionError):  # a running worker may have removed or locked it
        return []


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="cody-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        remove_folder(folder)
