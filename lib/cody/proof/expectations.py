"""Finds a test's lines before and after a patch, to show what it expects now."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from cody.base.core.secrets import mask
from cody.base.core.suites import Expectation
from cody.base.core.text import as_text
from cody.proof.comparison import parts_of
from cody.workspace.git.changes import FileChange

LINES_KEPT = 12
LONGEST_TEST = 400  # lines


def expectation(
    test: str, how: Literal["changed", "removed", "skipped"], judge: Sequence[FileChange]
) -> Expectation:
    """With the changed lines of the test itself, or else of the judge's likeliest file."""
    for change in _nearest_first(test, judge):
        old, new = _place_of(test, change.before), _place_of(test, change.after)
        removed = [line for number, line in change.removed_lines() if number in old]
        added = [line for number, line in change.added_lines() if number in new]
        if removed or added:
            return Expectation(test, how, change.path, _kept(removed), _kept(added))
    for change in _nearest_first(test, judge):
        before, after = change.removed_lines(), change.added_lines()
        lines = (_kept([line for _, line in side]) for side in (before, after))
        return Expectation(test, how, change.path, *lines)
    return Expectation(test, how)


def is_renamed(test: str, new_tests: Sequence[str], judge: Sequence[FileChange]) -> bool:
    """Whether one of the new tests has its name in another place, or all the lines of its body."""
    if any(parts_of(other)[-1] == parts_of(test)[-1] for other in new_tests):
        return True
    body = next(filter(None, (_body(test, it.before) for it in _nearest_first(test, judge))), None)
    bodies = (_body(other, change.after) for other in new_tests[:200] for change in judge)
    return body is not None and any(body <= other for other in bodies)


def _nearest_first(test: str, judge: Sequence[FileChange]) -> list[FileChange]:
    """The test's own file, then files that lost lines, then the others."""

    def distance(change: FileChange) -> tuple[bool, bool]:
        stem = (change.renamed_from or change.path).rpartition(".")[0]
        is_own = test.startswith((f"{stem}.", stem.replace("/", ".") + "."))
        return not is_own, not change.removed_lines()

    return sorted(judge, key=distance)


def _place_of(test: str, content: bytes | None) -> range:
    """The numbers of a test's lines, with its decorators, as far as indentation shows them."""
    lines, first = as_text(content).split("\n"), None
    for part in parts_of(test):  # each group narrows the search for the next
        name = re.escape(part)
        opens = re.compile(rf"""\b(def|class|func|fn|mod|void) {name}\b|\(\s*["'`]{name}["'`]""")
        later = range(first or 0, len(lines))
        found = next((at for at in later if part in lines[at] and opens.search(lines[at])), None)
        first = first if found is None else found
    if found is None:
        return range(0)
    first = found
    while first and _is_decorator(lines, first - 1, _depth(lines[found])):
        first -= 1
    return range(first + 1, found + 2 + sum(1 for _ in _inside(lines, found)))


def _is_decorator(lines: Sequence[str], at: int, depth: int) -> bool:
    """Whether the line begins a decorator, or goes on with one."""
    for line in reversed(lines[max(0, at - LONGEST_TEST) : at + 1]):
        if _depth(line) <= depth and not line.lstrip().startswith((")", "]")):
            return line.lstrip().startswith(("@", "#["))
    return False


def _inside(lines: Sequence[str], opening: int) -> Iterator[str]:
    for line in lines[opening + 1 : opening + LONGEST_TEST]:
        goes_on = line.lstrip().startswith(")") and line.endswith(":")  # a long signature
        if line.strip() and _depth(line) <= _depth(lines[opening]) and not goes_on:
            return
        yield line


def _body(test: str, content: bytes | None) -> set[str]:
    """Its lines without the one that names it, and without spaces, quotes and semicolons."""
    lines, own = as_text(content).split("\n"), parts_of(test)[-1]
    inside = (lines[number - 1] for number in _place_of(test, content))
    return {re.sub(r"""[\s"';]""", "", line) for line in inside if own not in line} - {""}


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _kept(lines: Sequence[str]) -> tuple[str, ...]:
    return tuple(mask(line[:200]) for line in lines if line.strip())[:LINES_KEPT]
