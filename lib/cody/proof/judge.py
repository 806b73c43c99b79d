"""Splits a patch into its judge, which decides how the checks come out, and its source."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from cody.base.config.project import ProofSettings
from cody.base.core.globs import matches
from cody.base.core.text import as_text, folded
from cody.proof.scripts import Reader, named_files
from cody.suites.layout import is_test_file, is_tool_setting
from cody.workspace.git.changes import FileChange

_CARGO_TESTING = re.compile(r"test|harness|lints|members|exclude|path|profile")
_RUST_TESTS = re.compile(r"\s*#\[(cfg\(test\)|(\w+::)?test\b)")


@dataclass(frozen=True)
class Split:
    """The paths of a patch. A renamed file is there under both names."""

    tests: frozenset[str] = frozenset()  # with their fixtures, snapshots and data
    settings: frozenset[str] = frozenset()  # of the runners and linters, and the named scripts
    source: frozenset[str] = frozenset()

    @property
    def judge(self) -> frozenset[str]:
        return self.tests | self.settings


def split_patch(
    paths: Iterable[str],
    commands: Iterable[str],
    corrections: ProofSettings,
    read: Reader = lambda path: None,
    changes: Sequence[FileChange] = (),
    test_names: Iterable[str] = (),
) -> Split:
    """`read` gives the files of the start, and `test_names` the tests that ran there."""
    named, paths = named_files(commands, read), {*paths}
    source = {path for path in paths if matches(path, corrections.source)}
    source |= {change.path for change in changes if _only_adds_crates(change)}
    settings = {path for path in paths - source if _is_setting(path, named)}
    holding_tests = {*filter(None, map(file_of_python_test, test_names))}
    tests = {path for path in paths if is_test_file(path) or matches(path, corrections.judge)}
    tests = (tests | (paths & holding_tests)) - source - settings
    return Split(frozenset(tests), frozenset(settings), frozenset(paths - tests - settings))


def _is_setting(path: str, named: Collection[str]) -> bool:
    names = {*map(folded, named)}
    packages = tuple(name for name in names if name.endswith("/"))
    is_named = folded(path) in names or folded(path).startswith(packages)
    return is_named or is_tool_setting(path) or path.endswith("conftest.py")


def file_of_python_test(name: str) -> str | None:
    """The file that pytest or unittest found a test in. A doctest's file stays source."""
    path, separator, inside = name.partition("[")[0].partition("::")
    if separator:
        is_doctest = "." in inside or path.removesuffix(".py").endswith(inside)
        return None if is_doctest else path
    found = re.fullmatch(r"([\w.]+)\.\w+\.test\w*", name)
    return found[1].replace(".", "/") + ".py" if found else None


def _only_adds_crates(change: FileChange) -> bool:
    """Source that needs a new crate cannot be built with the start's manifest."""
    lines = (line for _, line in (*change.added_lines(), *change.removed_lines()))
    return change.path.endswith("Cargo.toml") and not any(map(_CARGO_TESTING.search, lines))


def changes_inner_tests(change: FileChange, test_names: Collection[str]) -> tuple[bool, bool]:
    """Whether a source file's own tests lose lines, and whether they gain some."""
    has_doctests = any(name.startswith(f"{change.path}::") for name in test_names)
    if not (has_doctests or change.path.endswith(".rs")):
        return False, False
    find = _doctest_lines if has_doctests else _rust_test_lines
    before, after = (find(as_text(side).split("\n")) for side in (change.before, change.after))
    return (
        any(number in before for number, _ in change.removed_lines()),
        any(number in after for number, _ in change.added_lines()),
    )


def _doctest_lines(lines: Sequence[str]) -> set[int]:
    found, inside = set(), False
    for number, line in enumerate(map(str.strip, lines), 1):
        inside = line.startswith(">>>") or (inside and line not in ("", '"""', "'''"))
        if inside:
            found.add(number)
    return found


def _rust_test_lines(lines: Sequence[str]) -> set[int]:
    """Each item under a test attribute, and the code blocks of doc comments."""
    found, closing, in_example = set(), None, False
    for number, line in enumerate(lines, 1):
        if closing is None and _RUST_TESTS.match(line):
            closing = line[: len(line) - len(line.lstrip())] + "}"
        in_example ^= bool(re.match(r"\s*//[/!] *```", line))
        if closing is not None or in_example:
            found.add(number)
        if line.rstrip() == closing:
            closing = None
    return found
