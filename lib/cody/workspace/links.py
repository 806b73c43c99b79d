"""Links the user's ignored dependencies into a copy."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from cody.workspace.entries import is_folder, parents, status_of

_TOOL_CACHES = (".cache", ".vite", ".vite-temp", ".tmp")


def link_shared(root: Path, copy: Path, shared: Iterable[str]) -> None:
    for name in shared:
        for parent in parents(name):
            (copy / parent).mkdir(exist_ok=True)
        source = Path(os.path.realpath(root / name))
        if name.rpartition("/")[2] == "node_modules" and source.is_dir():
            _link_packages(source, copy / name, root, copy)
        else:
            _link(source, copy / name)


def _link_packages(source: Path, folder: Path, root: Path, copy: Path) -> None:
    """One by one: tools can keep caches beside them, and a monorepo's own come from the copy."""
    folder.mkdir()
    for name in set(os.listdir(source)).difference(_TOOL_CACHES):
        package, status = source / name, status_of(source / name)
        if not is_folder(status):
            _link(_in_copy(package, root, copy) or package, folder / name)
        elif name.startswith("@") or name == ".bin":
            _link_packages(package, folder / name, root, copy)
        else:
            _link(package, folder / name)


def _in_copy(link: Path, root: Path, copy: Path) -> Path | None:
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root) or "node_modules" in target.relative_to(root).parts:
        return None
    twin = copy / target.relative_to(root)
    return twin if twin.exists() else None


def _link(target: Path, link: Path) -> None:
    if sys.platform != "win32":
        link.symlink_to(target)
    elif target.is_dir():  # a symbolic link needs a privilege; a junction does not
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    elif target.is_file():
        shutil.copy2(target, link)
