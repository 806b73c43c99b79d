"""A patch's changes to the dependencies, and the project's own tools that lock them."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cody.base.core.text import as_text
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.manifests import Values, is_lock_file, is_manifest, values_of
from cody.workspace.git.entries import Entry, parents
from cody.workspace.git.objects import Blobs, read_tree
from cody.workspace.patch.frozen import Patch


class Locker(NamedTuple):
    manifest: str
    lock: str  # runs no package's code
    install: str


_NPM = Locker(
    "package.json",
    "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
    "npm ci",
)
_LOCKERS = {
    "pnpm-lock.yaml": Locker(
        "package.json",
        "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
        "pnpm install --frozen-lockfile",
    ),
    "yarn.lock": Locker(
        "package.json", "yarn install --ignore-scripts", "yarn install --frozen-lockfile"
    ),
    "package-lock.json": _NPM,
    "npm-shrinkwrap.json": _NPM,
    "uv.lock": Locker(
        "pyproject.toml", "uv lock --no-build", "uv sync --frozen --all-packages --all-extras"
    ),
    "Cargo.lock": Locker("Cargo.toml", "cargo update --workspace", "cargo fetch"),
    "go.sum": Locker("go.mod", "go mod tidy", "go mod download"),
}
_NEWER_YARN = Locker(
    "package.json", "yarn install --mode=update-lockfile --no-immutable", "yarn install --immutable"
)
_PACKAGE = {
    "pnpm-lock.yaml": r"(?m)^  '?/?(@?[^@\s'(]+)@(\d[^\s:'(]*)",
    "yarn.lock": r"""(?m)^"?(@?[^@\s"]+)@.*:\n  version:? "?([^\s"]+)""",
    "uv.lock": r'(?m)^name = "(.+)"\nversion = "(.+)"',
    "Cargo.lock": r'(?m)^name = "(.+)"\nversion = "(.+)"',
    "go.sum": r"(?m)^(\S+) (v[^\s/]+) h1:",
}
# A version from the user's registry, or a sibling. An address would send a request anywhere.
_PLAIN = re.compile(r"(workspace:|catalog:)?[^/\\:@]*|[\w.~/-]+ v[\w.+-]+")
_OTHER_SOURCES = ("git", "url", "path", "registry", "source")


class Lock(NamedTuple):
    path: str
    locker: Locker


@dataclass(frozen=True)
class DependencyChanges:
    workspace: Workspace
    patch: Patch

    @cached_property
    def manifests(self) -> list[str]:
        """Those whose dependencies the patch changes."""
        return [path for path, (old, new) in self._values.items() if old[0] != new[0]]

    @property
    def are_plain(self) -> bool:
        """Whether the manifests change in nothing but names and versions of packages."""
        for path, (old, new) in self._values.items():
            if old[1] != new[1] or not all(_is_plain(path, it) for it in new[0] - old[0]):
                return False
        return True

    @cached_property
    def locks(self) -> list[Lock]:
        """The lock files that those manifests belong to."""
        nearest = (next(self._locks_above(path), None) for path in self.manifests)
        return list(dict.fromkeys(filter(None, nearest)))

    @property
    def new_packages(self) -> list[str]:
        """As the lock files have them, or else as the manifests do."""
        found: set[str] = set()
        for path in filter(is_lock_file, self.patch.after):
            old, new = (_packages(path, content) for content in self._sides(path))
            found |= new - old
        if not self.locks:
            added = (it for old, new in self._values.values() for it in new[0] - old[0])
            found |= {" ".join(it[-2:]).removeprefix("dependencies ") for it in added}
        return sorted(found)

    @cached_property
    def _values(self) -> dict[str, list[Values]]:
        found = {}
        for path in filter(is_manifest, self.patch.paths):
            try:
                found[path] = [values_of(path, content) for content in self._sides(path)]
            except (ValueError, RecursionError):  # the tests will say what is wrong with it
                found[path] = [(set(), set()), (set(), {("unreadable",)})]
        return found

    def _sides(self, path: str) -> list[bytes]:
        return [self._content(side.get(path)) for side in (self.patch.before, self.patch.after)]

    def _content(self, entry: Entry | None) -> bytes:
        if not entry:
            return b""
        blobs = Blobs(self.workspace.folder)
        blobs.fetch(self.workspace.start.record, [entry])
        return blobs.path(entry).read_bytes()

    @cached_property
    def _start(self) -> dict[str, Entry]:
        return read_tree(self.workspace.start.record, self.workspace.start.commit)

    def _locks_above(self, manifest: str) -> Iterator[Lock]:
        for folder in sorted(["", *parents(manifest)], key=len, reverse=True):
            for name, locker in _LOCKERS.items():
                path = posixpath.join(folder, name)
                is_there = path in self._start or name == "go.sum"  # which the first package makes
                if is_there and posixpath.basename(manifest) == locker.manifest:
                    is_newer = name == "yarn.lock" and b"__metadata" in self._content(
                        self._start[path]
                    )
                    yield Lock(path, _NEWER_YARN if is_newer else locker)


def _is_plain(manifest: str, dependency: tuple[str, ...]) -> bool:
    has_source = manifest.endswith(".toml") and dependency[-2] in _OTHER_SOURCES
    return not has_source and bool(_PLAIN.fullmatch(dependency[-1]))


def _packages(path: str, content: bytes) -> set[str]:
    if pattern := _PACKAGE.get(posixpath.basename(path)):
        return {" ".join(found) for found in re.findall(pattern, as_text(content))}
    try:
        places = json.loads(content)["packages"].items()
        return {
            f"{place.rpartition('node_modules/')[2]} {facts['version']}"
            for place, facts in places
            if "node_modules/" in place and "version" in facts
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        return set()
