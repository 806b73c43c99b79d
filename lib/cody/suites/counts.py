"""How many tests passed and failed, by the summary that the runner printed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cody.base.core.text import colourless
from cody.suites.reports import Case


class Counts(NamedTuple):
    passed: int
    failed: int


# The summary lines of pytest, Jest, Vitest, Mocha and Cargo.
_SUMMARY = (
    r"^(?:=* ?(?:\d{1,9} [a-z]+(?: [a-z]+)?,? |no tests ran )+in [\d.]+s.*"
    r"|Tests:? +\d.*|\d{1,9} (?:passing|failing)\b.*|test result: .*)$"
)
_UNITTEST = r"^Ran (\d{1,9}) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(.*)"
# Node reports a file in which no test is declared as one passing test.
_FILE_AS_TEST = r"^(?:ok \d+ - |✔ )(?:(?:/|\w:\\).*|\S+)\.[cm]?[jt]s(?: \(.*ms\))?$"


def counts_in_output(output: str) -> Counts | None:
    """None if no known runner has spoken. The counts of several runners add up."""
    text = "\n".join(line.strip()[:400] for line in colourless(output).splitlines())
    readers: list[Callable[[str], Counts | None]] = [_summaries, _unittest, _node, _go]
    found = [counts for read in readers if (counts := read(text)) is not None]
    return Counts(sum(c.passed for c in found), sum(c.failed for c in found)) if found else None


def counts_of(cases: Sequence[Case]) -> Counts:
    outcomes = Counter(case.outcome for case in cases)
    return Counts(outcomes["passed"], outcomes["failed"] + outcomes["unloaded"])


def _all(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, text, re.MULTILINE)


def _total(pattern: str, text: str) -> int:
    return sum(map(int, _all(pattern, text)))


def _summaries(text: str) -> Counts | None:
    if not (lines := "\n".join(_all(_SUMMARY, text))):
        return None
    passed = _total(r"(\d+) pass(?:ed|ing)", lines)
    return Counts(passed, _total(r"(\d+) (?:failed|failing|errors?)\b", lines))


def _unittest(text: str) -> Counts | None:
    if not (runs := re.findall(_UNITTEST, text, re.MULTILINE)):
        return None
    outcomes = " ".join(outcome for _, outcome in runs)
    others = _total(r"=(\d+)", outcomes)
    failed = _total(r"(?<!expected )(?:failures|errors)=(\d+)", outcomes)
    # A test is reported once for each of its subtests that fails.
    tests = _all(r"^(?:FAIL|ERROR): \S+ \([\w.]+\)", text)
    repeats = min(len(tests) - len({*tests}), max(failed - 1, 0))
    return Counts(max(sum(int(ran) for ran, _ in runs) - others + repeats, 0), failed - repeats)


def _node(text: str) -> Counts | None:
    if not _all(r"^[#ℹ] pass +\d+$", text):
        return None
    passed = _total(r"^[#ℹ] pass +(\d+)$", text) - len(_all(_FILE_AS_TEST, text))
    return Counts(max(passed, 0), _total(r"^[#ℹ] (?:fail|cancelled) +(\d+)$", text))


def _go(text: str) -> Counts | None:
    outcomes = _all(r'(?:^|"Output":" *)--- (PASS|FAIL|SKIP): ', text)
    if not outcomes and not _all(r"\[no test(?: files|s to run)\]", text):
        return None
    return Counts(outcomes.count("PASS"), outcomes.count("FAIL"))
