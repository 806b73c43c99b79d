"""mutmut wants Python code imported from the root or from `src`. Other layouts are moved there."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence

from cody.gauntlet.context import GateContext
from cody.gauntlet.layout import is_test
from cody.gauntlet.reading import SOURCE_LIMIT, read_plain
from cody.gauntlet.report import CannotJudge
from cody.messages import msg
from cody.workspace.entries import is_plain_file

_IMPORTED = re.compile(r"^[ \t]*(?:from|import) ([\w.]+)", re.MULTILINE)


def move_to_src(copy: GateContext, files: Sequence[str]) -> dict[str, str]:
    """Rearrange the copy, and return where each of the files now is."""
    imported = _imported_by_tests(copy)
    known = {*copy.files}
    roots = {path: _import_root(path, imported, known) for path in files}
    if any(path.startswith("src/") and not root for path, root in roots.items()):
        raise CannotJudge(msg("gauntlet.imported_as_src"))
    moved = sorted({*roots.values()} - {"", "src/"}, reverse=True)  # inner folders first
    for root in moved:
        _move_contents(copy, root)
    return {
        path: "src/" + path.removeprefix(root) if root in moved else path
        for path, root in roots.items()
    }


def _imported_by_tests(copy: GateContext) -> set[str]:
    """Each dotted name, with the packages above it."""
    tests = (path for path in copy.files if path.endswith(".py") and is_test(path, copy.settings))
    return {
        name.rsplit(".", cut)[0]
        for path in tests
        if is_plain_file(copy.root, path)
        for name in _IMPORTED.findall(read_plain(copy.root, path, SOURCE_LIMIT))
        for cut in range(name.count(".") + 1)
    }


def _import_root(path: str, imported: Collection[str], files: Collection[str]) -> str:
    """The folder above the outermost package, or else the one from which tests name most of it."""
    parts = path.removesuffix(".py").split("/")
    folders = ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts))]
    matched = {"src/" if path.startswith("src/") else "": 0}
    for depth, above in enumerate(folders):
        names = (".".join(parts[depth:end]) for end in range(depth + 1, len(parts) + 1))
        is_package = parts[depth] != "src" and f"{above}{parts[depth]}/__init__.py" in files
        matched[above] = 2 * sum(name in imported for name in names) + is_package
        if is_package:
            break
    return max(matched, key=matched.__getitem__)


def _move_contents(copy: GateContext, root: str) -> None:
    """Tests stay where they are, for the runner's settings name their place."""
    target = copy.root / "src"
    target.mkdir(exist_ok=True)
    for name in os.listdir(copy.root / root):
        entry = copy.root / root / name
        is_code = (name.endswith(".py") and name != "__init__.py") or entry.is_dir()
        if is_code and not entry.is_symlink() and not is_test(root + name, copy.settings):
            if os.path.lexists(target / name) or target.is_symlink():
                raise CannotJudge(msg("gauntlet.two_modules", name=name))
            entry.rename(target / name)
