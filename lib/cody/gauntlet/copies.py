"""A worker's copy is listed and copied without git, whose settings there are the worker's."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cody.workspace.built import built_names
from cody.workspace.changes import FileChange
from cody.workspace.copy import Workspace
from cody.workspace.entries import mode_of, parents, status_within
from cody.workspace.links import link_shared, still_linked
from cody.workspace.objects import read_tree


def files_of(workspace: Workspace, changes: Iterable[FileChange]) -> list[str]:
    start = read_tree(workspace.start.record, workspace.start.commit)
    return present(workspace.copy, {*start, *(change.path for change in changes)})


def present(root: Path, paths: Iterable[str]) -> list[str]:
    return sorted(p for p in paths if (status := status_within(root, p)) and mode_of(status))


def copy_again(workspace: Workspace, files: Iterable[str], folder: Path) -> Workspace:
    # A link in such a place would lead the links to the dependencies out of the folder.
    built = built_names(workspace)
    reserved = {parent for name in (*workspace.shared, *built) for parent in parents(name)}
    for path in present(workspace.copy, {*files} - reserved):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(workspace.copy / path, folder / path, follow_symlinks=False)
    link_shared(workspace.root, folder, still_linked(workspace.shared, built))
    link_shared(workspace.copy, folder, [name for name in built if not (folder / name).exists()])
    return replace(workspace, copy=folder)
