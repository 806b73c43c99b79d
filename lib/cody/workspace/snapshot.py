"""Keeps a copy of some files and folders, and puts them back exactly as they were.

Only what has been touched is copied again, so a restore costs little more than a listing.
"""

from __future__ import annotations

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from cody.workspace.entries import is_folder, is_link, parents, status_of
from cody.workspace.links import reach_safely
from cody.workspace.removal import remove_folder
from cody.workspace.stored import load, save
from cody.workspace.symlinks import link

_FOLDER = "folder"


class Snapshot:
    def __init__(self, tree: Path, store: Path) -> None:
        self._tree, self._store = tree, store
        self._files, self._index = store / "files", store / "index.json"

    def take(self, names: Iterable[str]) -> None:
        remove_folder(self._store)
        stamps, links = {}, {}
        for path, status in _walk(self._tree, names):
            if is_link(status):
                links[path] = os.readlink(self._tree / path)
            elif stat.S_ISREG(status.st_mode):
                (self._files / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self._tree / path, self._files / path)
            elif not is_folder(status):
                continue
            stamps[path] = _stamp(status)
        save(self._index, {"stamps": stamps, "links": links})

    def restore(self, names: Iterable[str]) -> None:
        """Bring back what was changed or is gone, and remove what was added."""
        index = load(self._index)
        stamps: dict[str, str] = index["stamps"]
        reachable = {name for name in names if reach_safely(self._tree, name)}
        intact = set()
        for path, status in _walk(self._tree, reachable):
            if stamps.get(path) == _stamp(status):
                intact.add(path)
            else:
                remove_folder(self._tree / path)
        gone = (path for path in stamps if path not in intact)
        lost = [path for path in gone if not reachable.isdisjoint([path, *parents(path)])]
        # A junction needs its target, so links come last.
        for path in sorted(lost, key=lambda path: (path in index["links"], path)):
            self._put_back(path, stamps[path], index["links"].get(path))
            if restored := status_of(self._tree / path):
                stamps[path] = _stamp(restored)
        if lost:
            save(self._index, index)

    def _put_back(self, path: str, stamp: str, target: str | None) -> None:
        place = self._tree / path
        if target is not None:
            link(place.parent / target if sys.platform == "win32" else Path(target), place)
        elif stamp == _FOLDER:
            place.mkdir()
        else:
            shutil.copy2(self._files / path, place)


def _walk(tree: Path, names: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """A folder is entered after it was yielded, if it is still there."""
    waiting = list(names)
    while waiting:
        path = waiting.pop()
        if status := status_of(f"{tree}/{path}"):
            yield path, status
            if is_folder(status) and os.path.lexists(f"{tree}/{path}"):
                if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(f"{tree}/{path}", status.st_mode | stat.S_IRWXU)
                waiting += [f"{path}/{name}" for name in os.listdir(f"{tree}/{path}")]


def _stamp(status: os.stat_result) -> str:
    """The change time is among the figures, since a program cannot set it back."""
    if is_folder(status):
        return _FOLDER
    return f"{status.st_mode} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
