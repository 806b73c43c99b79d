"""The record of what `setup` has built in a copy. Those paths are never part of the patch."""

from __future__ import annotations

import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from cody.workspace.copy.create import Workspace, literal_rule
from cody.workspace.copy.removal import remove_folder
from cody.workspace.git.entries import (
    PLAIN,
    is_folder,
    is_link,
    link,
    mode_of,
    parents,
    reach_safely,
    status_of,
    status_within,
)
from cody.workspace.git.stored import load, save

_FOLDER = "folder"
RECORD = "built.json"
SNAPSHOT = "built"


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


@dataclass(frozen=True)
class Built:
    command: str
    start: str  # the commit of the copy that it was built in
    patch: str | None  # the hash of the patch that it ran on, if any
    names: list[str]  # the topmost new files and folders
    inputs: dict[str, str]  # the dependency files that differed from the user's, with their ids


def load_built(workspace: Workspace) -> Built | None:
    """None also after a rebase, whose new copy has yet to be set up."""
    file = _file(workspace)
    built = Built(**load(file)) if os.path.isfile(file) else None
    return built if built and built.start == workspace.start.commit else None


def built_names(workspace: Workspace) -> list[str]:
    built = load_built(workspace)
    return built.names if built else []


def keep_built(workspace: Workspace, built: Built, files: Collection[str]) -> None:
    """Record all that the copy has beside `files` as built."""
    copy = workspace.copy
    folders = {parent for path in (*files, *workspace.shared) for parent in parents(path)}
    prefixes = ["", *(name + "/" for name in folders if is_folder(status_within(copy, name)))]
    present = {prefix + name for prefix in prefixes for name in os.listdir(copy / prefix)}
    names = sorted(present.difference(files, folders, [".git"]))
    built_snapshot(workspace).take(names)
    hide_from_git(copy, names)
    save(_file(workspace), asdict(replace(built, names=names)))


def built_snapshot(workspace: Workspace) -> Snapshot:
    return Snapshot(workspace.copy, workspace.folder / SNAPSHOT)


def hide_from_git(copy: Path, names: list[str]) -> None:
    """So that the worker's `git status` and `git stash` leave them alone."""
    status = status_within(copy, ".git/info/exclude")
    if status and mode_of(status) == PLAIN:
        with (copy / ".git/info/exclude").open("ab") as rules:
            rules.write(os.fsencode("".join(literal_rule(name) + "\n" for name in names)))


def forget_built(workspace: Workspace) -> None:
    _file(workspace).unlink(missing_ok=True)


def _file(workspace: Workspace) -> Path:
    return workspace.folder / RECORD
