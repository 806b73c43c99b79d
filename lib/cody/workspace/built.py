"""The record of what `setup` has built in a copy. Those paths are never part of the patch."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass
from pathlib import Path

from cody.workspace.copy import Workspace
from cody.workspace.stored import load, save

RECORD = "built.json"


@dataclass(frozen=True)
class Built:
    command: str
    start: str  # the commit of the copy that it was built in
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


def save_built(workspace: Workspace, built: Built) -> None:
    save(_file(workspace), asdict(built))


def forget_built(workspace: Workspace) -> None:
    _file(workspace).unlink(missing_ok=True)


def _file(workspace: Workspace) -> Path:
    return workspace.folder / RECORD
