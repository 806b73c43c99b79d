"""A patch's verdict and what it did to the tests, for programs and for people."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cody.app.report.views import Row, Tone, View
from cody.base.core.findings import Finding
from cody.base.core.suites import Doubt, Expectation
from cody.base.core.text import one_line
from cody.base.messages import joined, msg
from cody.base.store.evidence import Evidence, Reason, Verdict
from cody.base.store.records import Run
from cody.proof.verdict import judgement_of, verdict_of

NAMES_SHOWN = 5
EXPECTATIONS_SHOWN = 10
BEST_FIRST: tuple[Verdict, ...] = ("proven", "holds", "read", "failing")
TONES: dict[Verdict, Tone] = {
    "proven": "good",
    "holds": "plain",
    "read": "attention",
    "failing": "bad",
}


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
        fixed=list(compared.fixed),
        broken=list(compared.broken),
        still_failing=list(compared.still_failing),
        lost=compared.lost,
        doubt=compared.doubt,
        only_old_failures=tests.only_old_failures,
        old_failures_accepted=tests.only_old_failures and run.terms.accept_old_failures,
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


@dataclass(frozen=True)
class ReviewView(View):
    patch_hash: str
    passed: bool | None  # None where the reviewer came to no verdict
    text: str
    findings: list[Finding]


@dataclass(frozen=True)
class ProofView(View):
    verdict: Verdict
    reasons: list[Reason]
    proven_by: list[str]
    changed_expectations: list[str]
    expectations: list[Expectation]  # the same, with their lines
    unexecuted: dict[str, list[int]] | None
    flaky: list[str]
    reviews: list[ReviewView]


def proof_view(run: Run) -> ProofView | None:
    if not (judgement := judgement_of(run)):
        return None
    tests = run.evidence_of("tests")
    return ProofView(
        verdict=judgement.verdict,
        reasons=judgement.reasons,
        proven_by=run.proven_by,
        changed_expectations=[changed.test for changed in run.expectations],
        expectations=run.expectations,
        unexecuted=run.unexecuted,
        flaky=[*tests.comparison.flaky] if tests and tests.comparison else [],
        reviews=[ReviewView(**dict(review)) for review in run.proof.reviews],
    )


def verdict_mark(run: Run) -> Row | None:
    verdict = verdict_of(run)
    return Row(verdict, msg(f"proof.{verdict}"), TONES[verdict]) if verdict else None


def verdict_rows(run: Run) -> list[Row]:
    """The verdict with its reasons, and the changed expectations with their lines."""
    judgement, mark = judgement_of(run), verdict_mark(run)
    if not judgement or not mark:
        return []
    rows = [Row(msg("labels.verdict"), mark.text, mark.tone)]
    # The changed expectations have a row of their own.
    reasons = [it.message for it in judgement.reasons if it.code != "changed-expectations"]
    rows += [Row("", joined("\n", reasons))] if reasons else []
    lines = [line for it in run.expectations[:EXPECTATIONS_SHOWN] for line in _sides(it)]
    if len(run.expectations) > EXPECTATIONS_SHOWN:
        lines.append(msg("result.and_more", n=len(run.expectations) - EXPECTATIONS_SHOWN))
    if lines:
        rows.append(Row(msg("labels.expects"), joined("\n", lines)))
    return rows


def alike_expectations(run: Run) -> list[tuple[Expectation, list[str]]]:
    """Each change of lines once, with the first few of the tests that it is about."""
    alike: dict[object, list[Expectation]] = {}
    for changed in run.expectations:
        alike.setdefault((changed.before, changed.after), []).append(changed)
    groups = []
    for same in alike.values():
        lines: list[str] = [msg(f"proof.how_{it.how}", name=it.test) for it in same[:NAMES_SHOWN]]
        if len(same) > NAMES_SHOWN:
            lines.append(msg("result.and_more", n=len(same) - NAMES_SHOWN))
        groups.append((same[0], lines))
    return groups


def _sides(changed: Expectation) -> list[str]:
    lines: list[str] = [msg(f"proof.how_{changed.how}", name=one_line(changed.test, 140))]
    if changed.path and not changed.test.startswith(changed.path):
        lines.append(f"  {one_line(changed.path, 140)}")
    lines += (f"  - {one_line(line, 140)}" for line in changed.before)
    return [*lines, *(f"  + {one_line(line, 140)}" for line in changed.after)]
