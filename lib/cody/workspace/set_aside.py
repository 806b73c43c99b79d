"""Keeps the ignored files that a worker made out of the copy while cody tests it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from cody.core.files import replace
from cody.workspace.copy import Workspace
from cody.workspace.entries import make_parents, parents, remove_if_empty, status_within
from cody.workspace.removal import remove_folder
from cody.workspace.safety import differing
from cody.workspace.stored import load, save


def is_set_aside(workspace: Workspace) -> bool:
    """Whether the copy is being tested, or was when cody was killed."""
    return _list(workspace).exists()


def set_aside(workspace: Workspace, names: Sequence[str]) -> None:
    paths = [name.removesuffix("/") for name in names]
    _folder(workspace).mkdir(exist_ok=True)
    save(_list(workspace), {"paths": paths})
    for number, path in enumerate(paths):
        if status_within(workspace.copy, path):
            replace(workspace.copy / path, _folder(workspace) / str(number))
    remove_if_empty(workspace.copy, {parent for path in paths for parent in parents(path)})


def bring_back(workspace: Workspace) -> None:
    """Each file replaces whatever the tests have left under its name."""
    copy = workspace.copy
    for number, path in enumerate(load(_list(workspace))["paths"]):
        if os.path.lexists(kept := _folder(workspace) / str(number)):
            if status_within(copy, path):
                remove_folder(copy / path)
            if not differing(copy, {}, [path]):
                make_parents(copy, path)
                replace(kept, copy / path)
    remove_folder(_folder(workspace))


def _folder(workspace: Workspace) -> Path:
    return workspace.folder / "set-aside"


def _list(workspace: Workspace) -> Path:
    return _folder(workspace) / "paths.json"
