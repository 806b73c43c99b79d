"""How a project is installed in a Python environment, and where the copy has that code."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

_SITES = ("lib/python*/site-packages", "Lib/site-packages")
# The import hooks of setuptools and of `editables` (hatch, pdm) map each name to a place.
_HOOKS = ("__editable__*finder.py", "_editable_impl_*.py")
_MAPPED = re.compile(r"""(['"])([\w.]+)\1[:,] (['"])(.+?)\3""")
_URL = re.compile(r'"url":\s*"file://(?:/(?=\w:))?([^"]*)"')
_NAME = re.compile(r"""(?m)^\s*name\s*=\s*["']?([\w.-]+)""")
_MODULE = re.compile(r"(?m)^(?!__editable__|_editable_impl_)(\w+)(?:/[^,]*)?\.py,")
_COMPILED = re.compile(r"(?m)\.(so|pyd),")
_PYPROJECT = "pyproject.toml"
_SOURCE_FOLDERS = ("src", "lib", "python", "source", ".")


class Doubt(NamedTuple):
    """A package that the tests may import from elsewhere than the copy."""

    kind: Literal["renamed", "compiled", "elsewhere"]
    name: str


def site_folders(prefix: Path) -> list[Path]:
    return [found for where in _SITES for found in prefix.glob(where)]


class Installs:
    """What one `site-packages` folder holds of the project at `root`."""

    def __init__(self, site: Path, root: Path, copy: Path) -> None:
        self._site, self._root, self._copy = site, root, copy
        self.import_paths: list[Path] = []  # in the copy
        self.original_paths: list[Path] = []  # what those replace, as the install spells them
        self.doubts: list[Doubt] = []
        self._has_built_parts = False
        self.deleted: list[str] = []  # installed modules that the copy does not have
        for place in (*self._path_entries(), *self._hooked_places()):
            self._take_editable(place)
        for info in sorted(site.glob("*.dist-info")):
            if project := self._project_of(info):
                self._take_distribution(info, project)
        self.import_paths = list(dict.fromkeys(self.import_paths))

    @property
    def needs_building(self) -> bool:
        """Whether a copy could not use this install, and needs one of its own."""
        return bool(self.doubts) or self._has_built_parts

    def _twin(self, place: Path) -> Path | None:
        """The same folder in the copy, if it is the project's own and not a linked one."""
        place = Path(os.path.realpath(place))
        if not place.is_relative_to(self._root) or place.is_relative_to(self._site.resolve()):
            return None
        twin = self._copy / place.relative_to(self._root)
        return twin if twin.is_dir() and twin.resolve().is_relative_to(self._copy) else None

    def _path_entries(self) -> Iterator[Path]:
        for file in sorted(self._site.glob("*.pth")):
            lines = (line.strip() for line in _text(file).splitlines())
            yield from (self._site / it for it in lines if os.path.isabs(it) or it[:2] == "..")

    def _hooked_places(self) -> Iterator[Path]:
        for file in (file for hook in _HOOKS for file in sorted(self._site.glob(hook))):
            for _, name, _, written in _MAPPED.findall(_text(file)):
                place = Path(written.replace("\\\\", "\\"))
                place = place.parent if place.name == "__init__.py" else place.with_suffix("")
                depth = name.count(".") + 1
                if place.is_absolute() and place.parts[-depth:] == tuple(name.split(".")):
                    yield place.parents[depth - 1]
                elif place.is_relative_to(self._root):
                    self._has_built_parts = True
                    if self._root != self._copy:
                        self.doubts.append(Doubt("renamed", name))

    def _take_editable(self, place: Path) -> None:
        if not (twin := self._twin(place)):
            return
        self.import_paths.append(twin)
        self.original_paths.append(Path(os.path.abspath(place)))
        packages = [file.parent for file in place.glob("*/__init__.py")]
        for package in packages:
            compiled = [file for end in ("so", "pyd") for file in package.rglob(f"*.{end}")]
            self._has_built_parts |= bool(compiled)
            if not all((twin / file.relative_to(place)).exists() for file in compiled):
                self.doubts.append(Doubt("compiled", package.name))

    def _project_of(self, info: Path) -> Path | None:
        """The copy's folder that a distribution was made from, if it is the project's own."""
        url = _URL.search(_text(info / "direct_url.json"))
        if url and (twin := self._twin(Path(unquote(url[1])))):
            return twin
        return self._copy if _canonical(info.name.split("-")[0]) == self._project_name else None

    @functools.cached_property
    def _project_name(self) -> str | None:
        """An install from an index, a wheel or another checkout is known only by its name."""
        pyproject = re.split(r"(?m)^\[(?:project|tool\.poetry)\]", _text(self._copy / _PYPROJECT))
        texts = [*pyproject[1:], _text(self._copy / "setup.cfg"), _text(self._copy / "setup.py")]
        return next((_canonical(found[1]) for text in texts if (found := _NAME.search(text))), None)

    def _take_distribution(self, info: Path, project: Path) -> None:
        name, record = info.name.split("-")[0], _text(info / "RECORD")
        modules = set(_MODULE.findall(record))
        if _COMPILED.search(record):
            self.doubts.append(Doubt("compiled", name))
        elif modules or not self._is_editable_here(project):
            modules = modules or set(_text(info / "top_level.txt").split()) or {_canonical(name)}
            folders = {module: _folder_with(project, module) for module in sorted(modules)}
            self.import_paths += filter(None, folders.values())
            if missing := [module for module, folder in folders.items() if not folder]:
                self.deleted += missing
                self.doubts.append(Doubt("elsewhere", name))

    def _is_editable_here(self, project: Path) -> bool:
        has_path = any(path.is_relative_to(project) for path in self.import_paths)
        return has_path or self._has_built_parts


def _folder_with(project: Path, module: str) -> Path | None:
    for folder in (project / name for name in _SOURCE_FOLDERS):
        if (folder / f"{module}.py").is_file() or any((folder / module).rglob("*.py")):
            return folder
    return None


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if os.path.isfile(file) else ""
