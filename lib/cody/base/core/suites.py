"""The result of one run of a test command, and what a patch did to the tests."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# Why a result may hide failures: the output names no tests, or not all that failed; the runner
# left tests unrun; or no test passed at all.
Doubt = Literal["unnamed", "stopped_early", "none_passed"]


@dataclass(frozen=True)
class SuiteResult:
    ok: bool  # the command exited with 0, and no test is named as failed
    failed: tuple[str, ...] = ()  # tests, and files or packages that did not load
    passed: int = 0  # by name, or else by the runner's own count
    ran: int | None = None  # tests that passed or failed; None if the runner gives no count
    doubt: Doubt | None = None
    passes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    unloaded: tuple[str, ...] = ()  # those of `failed` that are files or packages
    exit_hides_failures: bool = False  # it exited with 0, although a test is named as failed

    @property
    def names_all_failures(self) -> bool:
        return self.doubt in (None, "none_passed")

    @property
    def has_names(self) -> bool:
        return bool(self.passes or self.failed or self.skipped)

    def fails_only_as(self, earlier: SuiteResult) -> bool:
        """Whether it is certain that every failure is also one of the earlier result."""
        is_certain = self.doubt is None and earlier.names_all_failures
        return is_certain and {*self.failed} <= {*earlier.failed}


@dataclass(frozen=True)
class Expectation:
    """A test of the start that a patch has changed, removed or skipped, with its lines."""

    test: str
    how: Literal["changed", "removed", "skipped"]
    path: str = ""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class Comparison:
    """What a patch did to the tests. Where a runner names none, the command is the one name."""

    fixed: tuple[str, ...] = ()  # by the start's own judge
    broken: tuple[str, ...] = ()  # they fail now and did not before, new tests included
    still_failing: tuple[str, ...] = ()
    lost: int = 0  # how many fewer tests ran
    doubt: Doubt | None = None  # why the lists may be incomplete
    vanished: tuple[str, ...] = ()  # the patch's source keeps them from running
    flaky: tuple[str, ...] = ()
