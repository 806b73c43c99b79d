"""Makes an editable Python install import the copy's code instead of the original's."""

from __future__ import annotations

import os
import re
import shutil
import site
from collections.abc import Iterator
from pathlib import Path

from cody.workspace.copy import Workspace

_SITES = ("lib/python*/site-packages", "Lib/site-packages")
# The import hooks of setuptools and of `editables` (hatch, pdm) map each name to a place.
_HOOKS = ("__editable__*finder.py", "_editable_impl_*.py")
_MAPPED = re.compile(r"""(['"])([\w.]+)\1[:,] (['"])(.+?)\3""")


def import_paths(workspace: Workspace) -> list[Path]:
    """For PYTHONPATH, which Python searches before any place that an install has named."""
    found: dict[Path, None] = {}
    for packages in _site_packages(workspace):
        for named in (*_path_entries(packages), *_hooked_places(packages)):
            place = Path(os.path.realpath(named))
            if not place.is_relative_to(workspace.root):
                continue
            twin = workspace.copy / place.relative_to(workspace.root)
            if twin.is_dir() and twin.resolve().is_relative_to(workspace.copy):
                found[twin] = None
    return list(found)


def _site_packages(workspace: Workspace) -> list[Path]:
    prefixes = [workspace.root / name for name in workspace.shared]
    prefixes += [Path(os.environ[n]) for n in ("VIRTUAL_ENV", "CONDA_PREFIX") if n in os.environ]
    for program in filter(None, map(shutil.which, ("python", "python3", "pytest"))):
        prefixes += Path(program).parents[:2]
    prefixes.append(Path(site.getuserbase()))
    return [found for p in dict.fromkeys(prefixes) for where in _SITES for found in p.glob(where)]


def _path_entries(packages: Path) -> Iterator[Path]:
    for text in _texts(packages, "*.pth"):
        lines = (line.strip() for line in text.splitlines())
        yield from (packages / line for line in lines if os.path.isabs(line) or line[:2] == "..")


def _hooked_places(packages: Path) -> Iterator[Path]:
    for text in (text for hook in _HOOKS for text in _texts(packages, hook)):
        for _, name, _, written in _MAPPED.findall(text):
            place = Path(written.replace("\\\\", "\\"))
            place = place.parent if place.name == "__init__.py" else place.with_suffix("")
            depth = name.count(".") + 1
            if place.is_absolute() and place.parts[-depth:] == tuple(name.split(".")):
                yield place.parents[depth - 1]


def _texts(folder: Path, pattern: str) -> list[str]:
    files = sorted(filter(os.path.isfile, folder.glob(pattern)))
    return [file.read_text(encoding="utf-8-sig", errors="replace") for file in files]
