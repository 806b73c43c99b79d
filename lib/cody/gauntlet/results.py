"""Running a test command, and reading from its output or its JUnit reports which tests failed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from cody.core.files import stamp
from cody.core.secrets import mask
from cody.core.suites import Doubt, SuiteResult
from cody.gauntlet.context import temporary_folder, with_reports
from cody.gauntlet.counts import Counts, counts_in_output
from cody.gauntlet.failures import GROUP, failed_tests
from cody.gauntlet.reading import read_plain
from cody.gauntlet.report import CannotJudge, colourless
from cody.process.shell import OUTPUT_KEPT, Finished, Shell

MOST_FAILURES = 1_000
LINE_READ = 500  # characters
# Where runners write JUnit XML: near the root, and in Maven's and Gradle's folders.
_JUNIT_PLACES = """*.xml */*.xml target/surefire-reports/*.xml */target/surefire-reports/*.xml
    build/test-results/*/*.xml */build/test-results/*/*.xml"""
_STOPPED_EARLY = re.compile(
    r"^!+ (Interrupted|stopping after|KeyboardInterrupt|xdist\.)"  # pytest
    r"|^Test Suites: .* \d+ of \d+ total|Unhandled (Error|Rejection)s? ⎯"  # Jest and Vitest
    r"|^panic: |^error: could not compile",  # Go and Cargo
    re.MULTILINE,
)
_FAIL_FAST = re.compile(r"\s--?(failfast|bail)\b|\bunittest\b.*\s-[a-z]?f\b")


def run_suite(
    shell: Shell, command: str, timeout: float, scratch: Path
) -> tuple[Finished, SuiteResult]:
    """Run the tests. `{reports}` in the command stands for an empty folder under `scratch`."""
    earlier = _xml_stamps(shell.cwd)
    with temporary_folder(scratch) as reports:
        finished = shell.run(with_reports(command, reports), timeout)
        fresh = [path for path, at in _xml_stamps(shell.cwd).items() if earlier.get(path) != at]
        junit = [*_texts(shell.cwd, fresh), *_texts(reports, reports.glob("*.xml"))]
    return finished, read_result(command, finished, shell.cwd, junit)


def read_result(
    command: str, finished: Finished, root: Path, junit: Iterable[str] = ()
) -> SuiteResult:
    """The output is read first, so that a test has one name with and without a report."""
    output = colourless(finished.output).replace(f"{root}{os.sep}", "")
    lines = [line[:LINE_READ].rstrip() for line in output.splitlines()]
    text = "\n".join(lines)
    names, counts = failed_tests(lines), counts_in_output(text)
    is_whole = len(finished.output.encode(errors="replace")) < OUTPUT_KEPT * 0.9
    named = _names_all(names, counts, is_whole or " short test summary info " in text)
    if not (named and counts) and (reported := _in_junit(junit)):
        names, counts, named = *reported, True
    passed, ran = _totals(text, counts)
    if finished.ok:
        return SuiteResult(True, (), passed, ran)
    stopped = finished.exit_code is None or _stopped_early(command, text)
    doubt = _doubt(stopped, named and 0 < len(names) <= MOST_FAILURES, passed, ran)
    failed = tuple(name for name in names[:MOST_FAILURES] if name != GROUP)
    return SuiteResult(False, failed, passed, ran, doubt)


def _names_all(names: list[str], counts: Counts | None, is_whole: bool) -> bool:
    return is_whole and len(names) >= (counts.failed if counts else 0)


def _doubt(stopped: bool, named: bool, passed: int, ran: int | None) -> Doubt | None:
    if stopped:
        return "stopped_early"
    if not named:
        return "unnamed"
    return "none_passed" if ran is not None and not passed else None


def _stopped_early(command: str, text: str) -> bool:
    cargo_gave_up = "failed, to rerun pass" in text and not re.search(r"\d targets? failed:", text)
    return cargo_gave_up or bool(_STOPPED_EARLY.search(text) or _FAIL_FAST.search(command))


def _totals(text: str, counts: Counts | None) -> tuple[int, int | None]:
    """How many tests passed, and how many ran."""
    go_packages = re.findall(r"^(ok  |FAIL)\t\S+[\t ](?!\[)", text, re.MULTILINE)
    if go_packages and "=== RUN" not in text:  # without -v, Go counts nothing
        return go_packages.count("ok  "), None
    if counts is None:
        return 0, 0 if re.search(r"\[(build|setup) failed\]", text) else None
    subtests = len(re.findall(r"^SUBFAILED", text, re.MULTILINE))
    return counts.passed, counts.passed + counts.failed - subtests


def _in_junit(reports: Iterable[str]) -> tuple[list[str], Counts] | None:
    cases = [case for text in reports for case in _cases(text)]
    outcomes = [{child.tag for child in case} for case in cases]
    names = [
        mask(f"{case.get('classname', '')}.{case.get('name') or '?'}".lstrip(".")[:LINE_READ])
        for case, tags in zip(cases, outcomes, strict=True)
        if tags & {"failure", "error"}
    ]
    passed = sum(not tags & {"failure", "error", "skipped"} for tags in outcomes)
    return (names, Counts(passed, len(names))) if cases else None


def _cases(text: str) -> list[ElementTree.Element]:
    try:
        return list(ElementTree.fromstring(text).iter("testcase"))
    except (ElementTree.ParseError, ValueError):
        return []


def _xml_stamps(root: Path) -> dict[Path, list[int] | None]:
    return {path: stamp(path) for place in _JUNIT_PLACES.split() for path in root.glob(place)}


def _texts(folder: Path, files: Iterable[Path]) -> Iterator[str]:
    for file in sorted(files):
        try:
            yield read_plain(folder, file.relative_to(folder).as_posix())
        except (CannotJudge, OSError):
            continue
