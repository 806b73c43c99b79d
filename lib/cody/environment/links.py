"""Links the user's ignored dependencies into a copy."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from cody.environment.venvs import is_venv, layer_venv, venvs_in
from cody.workspace.git.entries import is_folder, link, reach_safely, status_of
from cody.workspace.git.ignoring import VERSION_FILES

_TOOL_CACHES = (".cache", ".vite", ".vite-temp", ".tmp")


def link_shared(root: Path, copy: Path, shared: Iterable[str]) -> None:
    # Environments come last: what they import may itself be linked.
    for name in sorted(shared, key=lambda name: bool(venvs_in(root, [name]))):
        if reach_safely(copy, name):
            _link_one(Path(os.path.realpath(root / name)), copy / name, root, copy)


def still_linked(shared: Iterable[str], built: Iterable[str]) -> list[str]:
    """The user's dependencies of a kind that `setup` has built are not mixed in, at any depth."""
    kinds = {_kind(name) for name in built}
    return [name for name in shared if _kind(name) not in kinds]


def _kind(name: str) -> str:
    last = name.rpartition("/")[2]
    return {"node_modules": "node_modules", ".venv": ".venv", "venv": ".venv"}.get(last, name)


def _link_one(source: Path, place: Path, root: Path, copy: Path) -> None:
    if place.name == "node_modules" and source.is_dir():
        _link_packages(source, place, root, copy)
    elif place.name == ".tox" and source.is_dir():
        place.mkdir()
        for venv in filter(is_venv, source.iterdir()):
            layer_venv(venv, place / venv.name, root, copy)
    elif is_venv(source):
        layer_venv(source, place, root, copy)
    elif place.name in VERSION_FILES and source.is_file():  # a build writes it again
        shutil.copyfile(source, place)
    else:
        link(source, place)


def _link_packages(source: Path, folder: Path, root: Path, copy: Path) -> None:
    """One by one: tools can keep caches beside them, and a monorepo's own come from the copy."""
    folder.mkdir()
    for name in set(os.listdir(source)).difference(_TOOL_CACHES):
        package, status = source / name, status_of(source / name)
        if not is_folder(status):
            link(_in_copy(package, root, copy) or package, folder / name)
        elif name.startswith("@") or name == ".bin":
            _link_packages(package, folder / name, root, copy)
        else:
            link(package, folder / name)


def _in_copy(package: Path, root: Path, copy: Path) -> Path | None:
    """Where the copy has one of the project's own packages, even if the patch has deleted it."""
    target = Path(os.path.realpath(package))
    if not target.is_relative_to(root) or "node_modules" in target.relative_to(root).parts:
        return None
    inside = target.relative_to(root)
    is_a_tools_store = any(part.startswith(".") for part in inside.parts)  # such as .yalc
    return None if is_a_tools_store and not (copy / inside).exists() else copy / inside
