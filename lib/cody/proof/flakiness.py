"""A test that passes and fails on the same tree is flaky, and says nothing about a patch."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from cody.core.suites import SuiteResult


def steady_result(
    first: SuiteResult, second: SuiteResult, command: str
) -> tuple[SuiteResult, tuple[str, ...]]:
    """What two runs on one tree agree on, and the names of the tests that flipped."""
    flipped = [*_failed_only_in(first, second), *_failed_only_in(second, first)]
    if first.ok != second.ok and not flipped:
        flipped = [command]
    better = min(second, first, key=lambda it: (not it.ok, len(it.failed), -it.passed))
    return without(better, flipped), tuple(dict.fromkeys(flipped))


def without(result: SuiteResult, names: Collection[str]) -> SuiteResult:
    """The result as if these tests did not exist."""
    failed = tuple(name for name in result.failed if name not in names)
    is_cleared = bool(result.failed) and not failed and result.names_all_failures
    return replace(
        result,
        ok=result.ok or is_cleared,
        failed=failed,
        passes=tuple(name for name in result.passes if name not in names),
        unloaded=tuple(name for name in result.unloaded if name not in names),
        doubt=None if is_cleared else result.doubt,
        exit_hides_failures=result.exit_hides_failures and not is_cleared,
    )


def _failed_only_in(one: SuiteResult, other: SuiteResult) -> list[str]:
    failed, passed = {*other.failed}, {*other.passes}
    return [it for it in one.failed if it not in failed and (other.ok or it in passed)]
