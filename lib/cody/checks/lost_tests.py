"""Tests that a patch removes or switches off: the cheapest way to make a suite pass."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cody.store.records import Finding
from cody.workspace.changes import FileChange

TEST_FILE = re.compile(
    r"(^|/)(tests?|specs?|__tests__)/|(^|[/_.-])(test|spec|conftest)s?[_.-]|Tests?\.\w+$|\.rs$"
)
_TEST = re.compile(
    r"""\s*(?:(?:async\s+)?def\s+(test\w*)|func\s+(Test\w*)|(\#\[(?:tokio::)?test\]|@Test\b|\[Fact\])"""
    r"""|x?(?:it|test)(?:\.\w+)?[ (]\s*["'`](.{0,200}?)["'`])"""
)
_SKIP = re.compile(
    r"""\s*(?:(?:@|pytestmark\s*=\s*\[?)?(?:pytest\.(?:mark\.)?|unittest\.|self\.)"""
    r"""(?:skip|xfail|expectedFailure)|@skip|raise\s+(?:unittest\.)?SkipTest"""
    r"""|(?:it|test|describe)\.(?:skip|only|todo)\b|x(?:it|test|describe)\(|t\.Skip"""
    r"""|\#\[ignore|@Disabled|@Ignore)"""
)


def lost_tests(changes: Sequence[FileChange]) -> Iterator[Finding]:
    kept = [it for it in changes if TEST_FILE.search(it.path)]
    added = {name for change in kept for _, name in _tests(change.added_lines())}
    for change in changes:
        if TEST_FILE.search(change.renamed_from or change.path):
            yield from _removed(change, added)
    for change in kept:
        yield from _skipped(change)


def _removed(change: FileChange, added: set[str]) -> Iterator[Finding]:
    """A test that moves to another file is not lost, nor one that is renamed where it stands."""
    removed = [*_tests(change.removed_lines())]
    gone = [(line, name) for line, name in removed if name not in added]
    own = Counter(name for _, name in _tests(change.added_lines()))
    new_here = (own - Counter(name for _, name in removed)).total()
    for line, name in gone[new_here:]:
        yield Finding(rule="test-removed", path=change.path, line=line, message=f"removes {name}")


def _skipped(change: FileChange) -> Iterator[Finding]:
    moved = {text.strip() for _, text in change.removed_lines()}
    for line, text in change.added_lines():
        if _SKIP.match(text) and text.strip() not in moved:
            yield Finding(rule="test-skipped", path=change.path, line=line, message="skips tests")


def _tests(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if found := _TEST.match(line):
            yield number, "the test " + next(filter(None, found.groups()), "")
