"""The names of failed tests, as each runner prints them. Every reader takes the output's lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

_PYTEST = re.compile(r"(FAILED|ERROR|SUBFAILED(?:\(.*?\)|\[.*?\])*) ((?:[^\s(].*?)?\.\w+(?:::.*)?)")
_PYTEST_NAME = re.compile(r"([^\[]*?(?:\[.*?\])?)(?: - .*)?")
_UNITTEST = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(.*)")
_JEST_FILE = re.compile(r" ?FAIL +(?:\./)?(.+?)(?: \([\d.]+ m?s.*\))?")
_JEST_TEST = re.compile(r"  ● (?!Console$)(.+)")
_VITEST = re.compile(r" FAIL  (.+?)(?: \[ .* \])?")
_NODE_OPENS = re.compile(r"( *)(?:# Subtest:|▶) (.*)")
_NODE_FAILS = re.compile(r"( *)(?:not ok \d+ - (.*)|✖ (.*) \([\d.]+ms\))")
_GO_TEST = re.compile(r" *--- FAIL: (\S+) \(.*")
_GO_PACKAGE = re.compile(r"FAIL\t(\S+)[\t ].*")
_CARGO = re.compile(r"test (.+) \.\.\. FAILED|(.+) --- FAILED")
GROUP = ""  # stands for a group that Go or Node counts as failed because a test inside it did


def failed_tests(lines: Sequence[str]) -> list[str]:
    """A command may start several runners, so every reader gets its turn."""
    readers = (_pytest, _unittest, _jest, _vitest, _node, _go, _cargo)
    return [name for read in readers for name in read(lines)]


def _matches(pattern: re.Pattern[str], lines: Sequence[str]) -> Iterator[re.Match[str]]:
    return filter(None, map(pattern.fullmatch, lines))


def _pytest(lines: Sequence[str]) -> Iterator[str]:
    """From the short summary alone, since a test's own log may have lines that begin `ERROR`."""
    in_summary = False
    for line in lines:
        if line.startswith("="):
            in_summary = " short test summary info " in line
        elif in_summary and (found := _PYTEST.match(line)):
            rest = line[found.start(2) :]
            name = whole[1] if (whole := _PYTEST_NAME.fullmatch(rest)) else rest.split(" - ")[0]
            yield f"{name} {found[1][9:]}".rstrip()  # a subtest's parameters come first


def _unittest(lines: Sequence[str]) -> Iterator[str]:
    for found in _matches(_UNITTEST, lines):
        test, place, subtest = found.groups()
        if place.startswith("unittest.loader."):  # a module that did not load
            yield test
        else:  # before Python 3.11 the place lacks the test's own name
            yield f"{place.removesuffix('.' + test)}.{test}{subtest}"


def _jest(lines: Sequence[str]) -> list[str]:
    names, file = [], ""
    for line in lines:
        if found := _JEST_FILE.fullmatch(line):
            file = found[1]
        elif file and (found := _JEST_TEST.fullmatch(line)):
            test = found[1].replace(" › ", " > ")
            names.append(file if test == "Test suite failed to run" else f"{file} > {test}")
    return list(dict.fromkeys(names))  # a long run repeats its failures at the end


def _vitest(lines: Sequence[str]) -> list[str]:
    if not any(line.startswith(" Test Files ") for line in lines):
        return []
    return list(dict.fromkeys(found[1].strip() for found in _matches(_VITEST, lines)))


def _node(lines: Sequence[str]) -> Iterator[str]:
    """Both of Node's formats nest by indentation."""
    groups: dict[int, str] = {}
    last = ""
    repeated = False  # the spec format lists its failures again at the end
    for line in lines:
        if line.startswith(("✖ failing tests:", "▶", "✔")):
            repeated = line.startswith("✖")
        if found := _NODE_OPENS.fullmatch(line):
            groups = {**_above(groups, len(found[1])), len(found[1]): found[2]}
        elif not repeated and " # TODO" not in line and (found := _NODE_FAILS.fullmatch(line)):
            name = " > ".join([*_above(groups, len(found[1])).values(), found[2] or found[3] or ""])
            yield GROUP if last.startswith(f"{name} > ") else name
            last = name


def _above(groups: dict[int, str], depth: int) -> dict[int, str]:
    return {at: name for at, name in groups.items() if at < depth}


def _go(lines: Sequence[str]) -> Iterator[str]:
    """A package is named after its tests. One that fails without any did not build."""
    tests: list[str] = []
    for line in lines:
        if found := _GO_TEST.fullmatch(line):
            tests.append(found[1])
        elif found := _GO_PACKAGE.fullmatch(line):
            groups = {test.rpartition("/")[0] for test in tests}
            names = [GROUP if test in groups else f"{found[1]}.{test}" for test in tests]
            yield from names or [f"{found[1]} (package)"]
            tests = []


def _cargo(lines: Sequence[str]) -> Iterator[str]:
    for found in _matches(_CARGO, lines):
        yield re.sub(r" \(line \d+\)", "", found[1] or found[2])  # a doctest moves with any edit
