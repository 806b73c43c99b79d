"""The record of what `setup` has built in a copy. Those paths are never part of the patch."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from cody.workspace.copy import Workspace, literal_rule
from cody.workspace.entries import PLAIN, is_folder, mode_of, parents, status_within
from cody.workspace.snapshot import Snapshot
from cody.workspace.stored import load, save

RECORD = "built.json"
SNAPSHOT = "built"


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
