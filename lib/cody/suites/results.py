"""Makes one result of a test command's exit code, reports and output."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cody.base.core.secrets import mask
from cody.base.core.suites import Doubt, SuiteResult
from cody.base.core.text import colourless
from cody.confine.shell import WHOLE_OUTPUT, Finished
from cody.suites.counts import Counts, counts_in_output, counts_of
from cody.suites.printed import printed_cases, printed_failures
from cody.suites.reports import Case

MOST_FAILURES = 1_000
LINE_READ = 500  # characters
_STOPPED_EARLY = re.compile(
    r"^!+ (Interrupted|stopping after|KeyboardInterrupt|xdist\.)"  # pytest
    r"|^Test Suites: .* \d+ of \d+ total|Unhandled (Error|Rejection)s? ⎯"  # Jest and Vitest
    r"|^panic: |^error: could not compile",  # Go and Cargo
    re.MULTILINE,
)
_FAIL_FAST = re.compile(r"\s--?(failfast|bail)\b|\bunittest\b.*\s-[a-z]?f\b")


def read_result(
    command: str,
    finished: Finished,
    root: Path,
    asked: Sequence[Case] = (),
    found: Sequence[Case] = (),
) -> SuiteResult:
    """`asked` are the tests in the reports that cody asked for, and `found` those in any other."""
    output = colourless(finished.output).replace(f"{root}{os.sep}", f".{os.sep}")
    lines = [line[:LINE_READ].rstrip() for line in output.splitlines()]
    text = "\n".join(lines)
    cases = [*asked, *printed_cases(lines)] or [*found] or printed_failures(lines)
    failed = _names(cases, root, "failed", "unloaded")
    passes = _names(cases, root, "passed")
    counts = counts_of(cases) if passes else _printed_counts(text)
    ok = finished.ok and not failed
    stopped = finished.exit_code is None or _stopped_early(command, text)
    return SuiteResult(
        ok=ok,
        failed=failed[:MOST_FAILURES],
        passed=counts.passed if counts else 0,
        ran=counts.passed + counts.failed if counts else None,
        doubt=None if ok else _doubt(stopped, _names_all(failed, counts, finished), counts),
        passes=passes,
        skipped=_names(cases, root, "skipped"),
        unloaded=_names(cases, root, "unloaded"),
        exit_hides_failures=finished.ok and not ok,
    )


def _names(cases: Sequence[Case], root: Path, *outcomes: str) -> tuple[str, ...]:
    """Without the copy's own path, which differs from one run to the next."""
    names = (case.name for case in cases if case.outcome in outcomes)
    relative = (name.replace(f"{root}{os.sep}", "").removeprefix(f".{os.sep}") for name in names)
    return tuple(mask(name[:LINE_READ]) for name in relative)


def _names_all(failed: Sequence[str], counts: Counts | None, finished: Finished) -> bool:
    is_whole = len(finished.output) < WHOLE_OUTPUT * 0.9
    return is_whole and max(counts.failed if counts else 0, 1) <= len(failed) <= MOST_FAILURES


def _printed_counts(text: str) -> Counts | None:
    if re.search(r"^ok  \t", text, re.MULTILINE) and "=== RUN" not in text:
        return None  # without -v, Go counts nothing
    return counts_in_output(text)


def _doubt(stopped: bool, named: bool, counts: Counts | None) -> Doubt | None:
    if stopped:
        return "stopped_early"
    if not named:
        return "unnamed"
    return "none_passed" if counts and not counts.passed else None


def _stopped_early(command: str, text: str) -> bool:
    cargo_gave_up = "failed, to rerun pass" in text and not re.search(r"\d targets? failed:", text)
    return cargo_gave_up or bool(_STOPPED_EARLY.search(text) or _FAIL_FAST.search(command))
