"""Finds what is in a copy now. Nothing there is trusted, least of all its git repository."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from cody.workspace.copy.built import built_names
from cody.workspace.copy.create import Workspace
from cody.workspace.git.entries import (
    Entry,
    digest,
    is_folder,
    is_link,
    mode_of,
    open_content,
    parents,
)
from cody.workspace.git.ignoring import matching_rules

DEPTH_LIMIT = 64  # each level of new folders costs a call of git
Found = tuple[str, os.stat_result]


@dataclass
class Scan:
    changed: dict[str, os.stat_result] = field(default_factory=dict)  # new files too
    missing: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # a folder ends in a slash
    too_deep: list[str] = field(default_factory=list)  # new folders that were not entered


def scan(workspace: Workspace, expected: dict[str, Entry]) -> Scan:
    """How the copy differs from `expected`. Times can be set at will, so contents are compared."""
    result, unseen = Scan(), set(expected)
    known = {parent for path in expected for parent in parents(path)}
    provided = {*workspace.shared, *set(built_names(workspace)).difference(expected, known)}
    known |= {parent for name in provided for parent in parents(name)}
    waiting = [""]
    while waiting:
        new: list[Found] = []
        for path, status in _contents(workspace, waiting, known, provided):
            if path not in expected or not mode_of(status):
                new.append((path, status))
                continue
            unseen.remove(path)
            if not _is_unchanged(f"{workspace.copy}/{path}", status, expected[path]):
                result.changed[path] = status
        waiting = _sort_new(workspace, new, result)
    result.missing = sorted(unseen)
    result.ignored.sort()
    return result


def _contents(
    workspace: Workspace, folders: list[str], known: Collection[str], provided: Collection[str]
) -> Iterator[Found]:
    """All that is in these folders. Only those folders are entered that the start had too."""
    passed_over = {".git", ".claude/.cc-writes", *provided}
    while folders:
        prefix = folders.pop()
        for name in os.listdir(workspace.copy / prefix):
            path = prefix + name
            if path in passed_over:
                continue
            status = _unlocked(f"{workspace.copy}/{path}")
            if is_folder(status) and path in known:
                folders.append(path + "/")
            elif name == ".gitignore" and stat.S_ISFIFO(status.st_mode):
                os.unlink(workspace.copy / path)  # git would wait on it for ever
            else:
                yield path, status


def _unlocked(file: str) -> os.stat_result:
    """A `chmod 000`, such as a test of permissions leaves, must not cost the user the patch."""
    status = os.lstat(file)
    needed = stat.S_IRWXU if is_folder(status) else stat.S_IRUSR
    if status.st_mode & needed != needed and not is_link(status):
        os.chmod(file, stat.S_IMODE(status.st_mode) | needed)
    return status


def _is_unchanged(file: str, status: os.stat_result, entry: Entry) -> bool:
    if mode_of(status) != entry.mode:
        return False
    if stat.S_ISREG(status.st_mode) and status.st_size != entry.size:
        return False
    with open_content(file, entry.mode) as content:
        return digest(content, entry.mode) == entry


def _sort_new(workspace: Workspace, new: list[Found], result: Scan) -> list[str]:
    """Adds new files to the result, and returns the new folders that are worth entering."""
    ignored = matching_rules([path for path, _ in new], workspace.ignore_rules, workspace.copy)
    folders: list[str] = []
    for path, status in new:
        wanted = path not in ignored and path.rpartition("/")[2].lower() != ".git"
        if is_folder(status) and wanted and path.count("/") >= DEPTH_LIMIT:
            result.too_deep.append(path)
        elif is_folder(status):
            (folders if wanted else result.ignored).append(path + "/")
        elif wanted and mode_of(status):
            result.changed[path] = status
        else:
            result.ignored.append(path)
    return folders
