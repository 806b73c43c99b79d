"""The packages of a monorepo with their tests, and the dependencies that lie beside a project."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cody.app.proposals import text_of
from cody.app.proposals.compiled import go_modules
from cody.app.proposals.node import own_test_command, read_manifest
from cody.base.config.base import parse_toml
from cody.base.core.globs import matches
from cody.workspace.git.entries import parents

_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "go.work")
_UPWARD_PATH = re.compile(
    r"""(?:path *= *"|"(?:file|link):|=> +|^\s*(?:use +)?)(\.\./[^"\s]*)""", re.M
)


class Package(NamedTuple):
    path: str
    name: str
    test: str | None
    manifest: str  # the text in which it names the others


def proposed_suites(root: Path, files: list[str], whole_test: str) -> list[dict[str, Any]]:
    """One for each package with tests, if there are several."""
    finders = {"go": _go_packages, "cargo": _crates, "uv": _uv_members}
    find = next((finders[it] for it in finders if whole_test.startswith(f"{it} ")), _node_packages)
    packages = list(find(root, files))
    suites = [
        {"path": it.path, "test": it.test, "needs": _needs(it, packages)}
        for it in packages
        if it.test
    ]
    return [{key: it[key] for key in it if it[key]} for it in suites] if len(suites) > 1 else []


def _needs(package: Package, packages: list[Package]) -> list[str]:
    """All that it names, directly or through others: one too many only costs time."""
    found = [package]
    for one in found:
        words = set(re.findall(r"[\w@./-]+", one.manifest))
        found += [it for it in packages if it.name in words and it not in found]
    return sorted(it.path for it in found[1:])


def _members(files: list[str], manifest: str, patterns: object) -> list[str]:
    globs = (
        [re.sub(r"^(!?)(\./)?", r"\1/", it) for it in patterns]
        if isinstance(patterns, list)
        else []
    )
    named = [f"{glob.rstrip('/')}/{manifest}" for glob in globs]
    paths = (path for path in files if path.endswith(f"/{manifest}") and matches(path, named))
    return [posixpath.dirname(path) for path in paths]


def _node_packages(root: Path, files: list[str]) -> Iterator[Package]:
    listed = yaml.safe_load(text_of(root / "pnpm-workspace.yaml")) or read_manifest(root).get(
        "workspaces"
    )
    patterns = listed.get("packages") if isinstance(listed, dict) else listed
    for folder in _members(files, "package.json", patterns):
        package = read_manifest(root / folder)
        needs = [value for key, value in package.items() if key.lower().endswith("dependencies")]
        yield Package(
            folder, str(package.get("name")), own_test_command(package), json.dumps(needs)
        )


def _toml(file: Path, *tables: str) -> Any:
    value = parse_toml(text_of(file), file)
    for table in tables:
        value = value.get(table, {})
    return value


def _crates(root: Path, files: list[str]) -> Iterator[Package]:
    for folder in _members(files, "Cargo.toml", _toml(root / "Cargo.toml", "workspace", "members")):
        file = root / folder / "Cargo.toml"
        name, text = str(_toml(file, "package", "name")), text_of(file).replace(".workspace", "")
        code = (root / it for it in files if it.startswith(f"{folder}/") and it.endswith(".rs"))
        has_tests = any(re.search(rb"test\]|//[/!] *```", it.read_bytes()) for it in code)
        yield Package(folder, name, "cargo test --no-fail-fast" if has_tests else None, text)


def _uv_members(root: Path, files: list[str]) -> Iterator[Package]:
    patterns = _toml(root / "pyproject.toml", "tool", "uv", "workspace", "members")
    for folder in _members(files, "pyproject.toml", patterns):
        file = root / folder / "pyproject.toml"
        test = "uv run pytest -q" if (root / folder / "tests").is_dir() else None
        yield Package(folder, str(_toml(file, "project", "name")), test, text_of(file))


def _go_packages(root: Path, files: list[str]) -> Iterator[Package]:
    """In a workspace, a module can import another without requiring it."""
    for folder in (it for it in go_modules(root) if it != "."):
        code = [it for it in files if it.startswith(f"{folder}/") and it.endswith(".go")]
        test = "go test ./..." if any(it.endswith("_test.go") for it in code) else None
        imports = " ".join({name for path in code for name in _imported(root / path)})
        name = re.search(r"(?m)^module +(\S+)", text_of(root / folder / "go.mod"))
        yield Package(folder, name[1] if name else folder, test, imports)


def _imported(file: Path) -> list[str]:
    """The packages that a Go file imports, and all that may be their modules."""
    packages = re.findall(r'(?m)"([\w./-]+)"$', file.read_text("utf-8", "replace"))
    return [name for package in packages for name in (package, *parents(package))]


def neighbours(root: Path, files: list[str], top: Path) -> list[str]:
    """The folders outside the repository at `top` that a manifest names as dependencies."""
    found = set()
    for path in (it for it in files if posixpath.basename(it) in _MANIFESTS):
        for way in _UPWARD_PATH.findall(text_of(root / path)):
            folder = ((root / path).parent / way).resolve()
            if folder.is_dir() and not folder.is_relative_to(top) and folder not in top.parents:
                found.add(Path(os.path.relpath(folder, root)).as_posix())
    return sorted(found)
