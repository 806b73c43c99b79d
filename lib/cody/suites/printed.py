"""What runners and linters print: the names of tests, and findings."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cody.base.core.text import colourless
from cody.suites.reports import Case, TestOutcome

MOST_FINDINGS = 20_000
_PATH = re.compile(r"[^\s:()\[\]\"'`]+\.\w{1,8}(?=[\s:(\"'`]|$)")
_UNDER_A_FILE = re.compile(r"\s+\d+:\d+\s")  # ESLint names the file once, above its findings
_CODE_FRAME = re.compile(r"\s*\d*\s*\|")
_PYTEST = re.compile(r"(FAILED|ERROR|SUBFAILED(?:\(.*?\)|\[.*?\])*) ((?:[^\s(].*?)?\.\w+(?:::.*)?)")
_PYTEST_NAME = re.compile(r"([^\[]*?(?:\[.*?\])?)(?: - .*)?")
_UNITTEST = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(.*)")
_JEST_FILE = re.compile(r" ?FAIL +(?:\./)?(.+?)(?: \([\d.]+ m?s.*\))?")
_JEST_TEST = re.compile(r"  ● (?!Console$)(.+)")
_VITEST = re.compile(r" FAIL  (.+?)(?: \[ .* \])?")
_NODE_OPENS = re.compile(r"( *)(?:# Subtest:|▶) (.*)")
_NODE_TAP = re.compile(r"( *)(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?")
_NODE_SPEC = re.compile(r"( *)([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?")
_NODE_FILE = re.compile(r"\S.*\.[cm]?[jt]s")
_TAPE_ASSERTION = re.compile(r"(ok|not ok) \d+ .*?( # (?:SKIP|TODO).*)?")
_TAPE_TOTAL = re.compile(r"# pass  \d+")
_GO_TEST = re.compile(r" *--- (PASS|FAIL|SKIP): (\S+) \(.*")
_GO_PACKAGE = re.compile(r"(ok  |FAIL)\t(\S+)[\t ].*")
_CARGO = re.compile(
    r"test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored).*|(.+) --- (FAILED)"
)
_CARGO_UNBUILT = re.compile(r"error: could not compile `(\S+)`.*")
_OUTCOMES: dict[str, TestOutcome] = {
    **dict.fromkeys(("ok", "✔", "PASS"), "passed"),
    **dict.fromkeys(("not ok", "✖", "FAIL", "FAILED"), "failed"),
    **dict.fromkeys(("﹣", "⚠", "SKIP", "ignored"), "skipped"),
}


def printed_cases(lines: Sequence[str]) -> list[Case]:
    """The tests of the runners that print each one: `node --test`, tape, `go test -v` and Cargo."""
    cases = [*_go(lines), *_cargo(lines)]
    if any(_matches(_TAPE_TOTAL, lines)):
        return [*_tape(lines), *cases]
    if any(line.startswith(("# pass ", "ℹ pass ")) for line in lines):
        return [*_node(lines), *cases]
    return cases


def printed_failures(lines: Sequence[str]) -> list[Case]:
    """The failures of the runners that can write a report, for a command that gave none."""
    readers = (_pytest, _unittest, _jest, _vitest)
    return [Case(name, "failed") for read in readers for name in read(lines)]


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
            yield whole[1] if (whole := _PYTEST_NAME.fullmatch(rest)) else rest.split(" - ")[0]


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


def _node(lines: Sequence[str]) -> Iterator[Case]:
    """Both of Node's formats nest by indentation, and close a group with a line like a test's."""
    groups: dict[int, str] = {}
    inner: list[Case] = []  # the tests since the last line at the top
    for line in _before_repeats(lines):
        if found := _NODE_OPENS.fullmatch(line):
            groups = {**_above(groups, len(found[1])), len(found[1]): found[2]}
        elif found := _NODE_TAP.fullmatch(line) or _NODE_SPEC.fullmatch(line):
            indent, sign, title, directive = found.groups()
            name = " > ".join([*_above(groups, len(indent)).values(), title])
            case = Case(name, "skipped" if directive else _OUTCOMES[sign])
            if not indent and _NODE_FILE.fullmatch(title) and "/" in title.replace("\\", "/"):
                # A file stands as a test if it declares none, or if its process fails.
                yield from [Case(name, "unloaded")] if case.outcome == "failed" else []
            elif not _is_told_by(case, inner, " > "):
                yield case
            inner = [*inner, case] if indent else []


def _tape(lines: Sequence[str]) -> list[Case]:
    """A test is a comment line, with the assertions below it."""
    outcomes: dict[str, TestOutcome] = {}
    title = "tape"
    for line in lines:
        if line.startswith("# SKIP "):
            outcomes.setdefault(line.removeprefix("# SKIP "), "skipped")
        elif line.startswith("# "):
            title = line.removeprefix("# ")
        elif (found := _TAPE_ASSERTION.fullmatch(line)) and not found[2]:
            outcomes[title] = "failed" if outcomes.get(title) == "failed" else _OUTCOMES[found[1]]
    return [Case(name, outcome) for name, outcome in outcomes.items()]


def _before_repeats(lines: Sequence[str]) -> Iterator[str]:
    """The spec format lists its failures again at the end."""
    is_repeat = False
    for line in lines:
        if line.startswith(("✖ failing tests:", "▶", "✔")):
            is_repeat = line.startswith("✖")
        if not is_repeat:
            yield line


def _is_told_by(group: Case, cases: Sequence[Case], separator: str) -> bool:
    """Whether it is a group that says nothing beyond what the tests inside it say."""
    inside = {case.outcome for case in cases if case.name.startswith(group.name + separator)}
    return "failed" in inside if group.outcome == "failed" else bool(inside)


def _above(groups: dict[int, str], depth: int) -> dict[int, str]:
    return {at: name for at, name in groups.items() if at < depth}


def _go(lines: Sequence[str]) -> Iterator[Case]:
    """A package is named after its tests. One that fails without a failing test did not build."""
    tests: list[Case] = []
    for line in lines:
        if found := _GO_TEST.fullmatch(line):
            tests.append(Case(found[2], _OUTCOMES[found[1]]))
        elif found := _GO_PACKAGE.fullmatch(line):
            failed = [test for test in tests if test.outcome == "failed"]
            for test in tests:
                if not (test.outcome == "failed" and _is_told_by(test, failed, "/")):
                    yield Case(f"{found[2]}.{test.name}", test.outcome)
            if found[1] == "FAIL" and not failed:
                yield Case(f"{found[2]} (package)", "unloaded")
            tests = []


def _cargo(lines: Sequence[str]) -> Iterator[Case]:
    for found in _matches(_CARGO, lines):
        name = re.sub(r" \(line \d+\)", "", found[1] or found[3])  # a doctest moves with any edit
        yield Case(name, _OUTCOMES[found[2] or found[4]])
    for crate in dict.fromkeys(found[1] for found in _matches(_CARGO_UNBUILT, lines)):
        yield Case(f"{crate} (package)", "unloaded")


def finding_lines(output: str, root: Path) -> list[str]:
    """The lines that name a file of the project. Summaries and quoted code name none."""
    text = colourless(output).replace(f"{root}{os.sep}", "")
    found, file, above = [], "", ""
    for line in (line[:500].rstrip() for line in text.splitlines()[-10 * MOST_FINDINGS :]):
        if file and _UNDER_A_FILE.match(line):
            found.append(f"{file}:{line.strip()}")
        elif os.path.isfile(root / line):
            found.append(file := line)
        elif not _CODE_FRAME.match(line) and _names_a_file(line, root):
            # Rust's tools put the message on the line above the place.
            found.append(f"{line.strip()} {above}" if line.lstrip().startswith("-->") else line)
        above = line
    return found[:MOST_FINDINGS]


def _names_a_file(line: str, root: Path) -> bool:
    candidates = [*_PATH.findall(line), re.split(r":\d|\(\d", line)[0], line.rpartition(": ")[2]]
    return any(os.path.isfile(root / name) for name in candidates)


def added_findings(
    before: Sequence[str], after: Sequence[str], renamed: Mapping[str, str]
) -> list[str]:
    """Those of `after` that `before` lacks. A finding that moves is not new."""
    for old, new in renamed.items():
        before = [line.replace("\\", "/").replace(old, new) for line in before]
    left, added = Counter(map(_without_places, before)), []
    for line in after:
        left[_without_places(line)] -= 1
        if left[_without_places(line)] < 0:
            added.append(line)
    return added


def _without_places(line: str) -> str:
    return " ".join(re.sub(r"(?<![\w])\d+\b", "", line.replace("\\", "/")).split())
