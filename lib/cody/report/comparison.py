"""What a patch did to the tests, for programs and for people."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cody.core.suites import Doubt
from cody.core.text import one_line
from cody.messages import msg
from cody.report.views import View
from cody.store.evidence import Evidence
from cody.store.records import Run

NAMES_SHOWN = 5


@dataclass(frozen=True)
class TestsView(View):
    """Where the runner names no tests, the command stands for them all."""

    fixed: list[str]
    broken: list[str]
    still_failing: list[str]
    lost: int  # how many fewer tests ran
    doubt: Doubt | None  # why the lists may be incomplete
    only_old_failures: bool
    old_failures_accepted: bool
    notice_change: bool | None  # the patch's own tests fail on the old source
    start: str
    patch_hash: str
    command: str


def tests_view(run: Run) -> TestsView | None:
    tests = run.evidence_of("tests")
    if not tests or not (compared := tests.comparison):
        return None
    return TestsView(
        *(list(compared.fixed), list(compared.broken), list(compared.still_failing)),
        *(compared.lost, compared.doubt, tests.only_old_failures),
        old_failures_accepted=tests.only_old_failures and run.accept_old_failures,
        notice_change=tests.notice_change,
        start=tests.start,
        patch_hash=tests.patch_hash,
        command=tests.command,
    )


def comparison_lines(tests: Evidence, *, is_brief: bool = False) -> list[str]:
    """A brief form leaves out what a verdict says itself."""
    if not (compared := tests.comparison):
        return []
    lines = _group("fixed", [name for name in compared.fixed if name != tests.command])
    if not is_brief:
        lines += _group("broken", [name for name in compared.broken if name != tests.command])
        lines += _group("old", compared.still_failing)
    if compared.lost:
        lines.append(msg("suites.lost", n=compared.lost))
    if compared.doubt and compared.still_failing:
        lines.append(msg(f"suites.doubt_{compared.doubt}"))
    if tests.notice_change is False:
        lines.append(msg("suites.unnoticed"))
    return lines


def _group(group: str, names: Sequence[str]) -> list[str]:
    lines: list[str] = [
        msg(f"suites.{group}", name=one_line(name, 140)) for name in names[:NAMES_SHOWN]
    ]
    if len(names) > NAMES_SHOWN:
        lines.append(
            msg(f"suites.{group}", name=msg("result.and_more", n=len(names) - NAMES_SHOWN))
        )
    return lines
