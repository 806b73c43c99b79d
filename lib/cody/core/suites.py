"""The result of one run of a test command, and the comparison of two such runs."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Literal

# Why a result may hide failures: the output names no tests, or not all that failed; the runner
# left tests unrun; or no test passed at all.
Doubt = Literal["unnamed", "stopped_early", "none_passed"]


@dataclass(frozen=True)
class SuiteResult:
    ok: bool  # the command exited with 0
    failed: tuple[str, ...] = ()  # tests, and files or packages that did not load
    passed: int = 0  # as far as the output shows
    ran: int | None = None  # tests that passed or failed; None if the runner gives no count
    doubt: Doubt | None = None

    @property
    def names_all_failures(self) -> bool:
        return self.doubt in (None, "none_passed")


@dataclass(frozen=True)
class Comparison:
    """What a patch did to the tests. Where a runner names none, the command is the one name."""

    fixed: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()  # they fail now and did not before, new tests included
    still_failing: tuple[str, ...] = ()
    lost: int = 0  # how many fewer tests ran
    doubt: Doubt | None = None  # why the lists may be incomplete

    @property
    def breaks_nothing(self) -> bool:
        """Whether it is certain that every failure is an old one, and that no test is lost."""
        return not (self.broken or self.lost or self.doubt)


def compare(before: SuiteResult, after: SuiteResult, command: str) -> Comparison:
    """Compare two runs of `command`. A test is listed only where the outputs prove it."""
    lost = _lost(before, after)
    if before.ok:
        broken = () if after.ok else after.failed or (command,)
        return Comparison(broken=broken, lost=lost, doubt=after.doubt)
    if after.ok:
        return Comparison(fixed=() if lost else before.failed or (command,), lost=lost)
    return _both_failed(before, after, command, lost)


def new_tests_notice(before: SuiteResult, on_old: SuiteResult, after: SuiteResult) -> bool | None:
    """Whether a patch's tests fail `on_old` source for a cause that it mends. None if unclear."""
    if on_old.ok or before.ok:
        return not on_old.ok
    if {*on_old.failed} - {*before.failed, *after.failed}:
        return True if before.names_all_failures else None
    # A changed test that failed before too is not told from an unchanged one.
    has_more_tests = (on_old.ran or 0) > (before.ran or 0)
    return False if has_more_tests and not on_old.doubt else None


def _both_failed(before: SuiteResult, after: SuiteResult, command: str, lost: int) -> Comparison:
    old, new = Counter(before.failed), Counter(after.failed)
    return Comparison(
        fixed=_names(old - new) if after.names_all_failures and not lost else (),
        broken=_names(new - old) if before.names_all_failures else (),
        still_failing=_names(old & new) if old or new else (command,),
        lost=lost,
        doubt=after.doubt or (None if before.names_all_failures else before.doubt),
    )


def _lost(before: SuiteResult, after: SuiteResult) -> int:
    if before.ran is None or after.ran is None or not after.names_all_failures:
        return 0
    return max(before.ran - after.ran, 0)


def _names(counted: Counter[str]) -> tuple[str, ...]:
    return tuple(counted.elements())
