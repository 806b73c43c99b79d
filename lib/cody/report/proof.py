"""A patch's verdict, for programs and for people."""

from __future__ import annotations

from dataclasses import dataclass

from cody.core.findings import Finding
from cody.core.suites import Expectation
from cody.core.text import one_line
from cody.messages import joined, msg
from cody.proof.verdict import judgement_of, verdict_of
from cody.report.views import Row, Tone, View
from cody.store.evidence import Reason, Verdict
from cody.store.records import Run

EXPECTATIONS_SHOWN = 10
BEST_FIRST: tuple[Verdict, ...] = ("proven", "holds", "read", "failing")
TONES: dict[Verdict, Tone] = {
    "proven": "good",
    "holds": "plain",
    "read": "attention",
    "failing": "bad",
}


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
    tests, coverage = run.evidence_of("tests"), run.evidence_of("coverage")
    return ProofView(
        verdict=judgement.verdict,
        reasons=judgement.reasons,
        proven_by=tests.proven_by if tests else [],
        changed_expectations=[changed.test for changed in run.expectations],
        expectations=run.expectations,
        unexecuted=coverage.unexecuted if coverage else None,
        flaky=[*tests.comparison.flaky] if tests and tests.comparison else [],
        reviews=[ReviewView(**dict(review)) for review in run.reviews],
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


def _sides(changed: Expectation) -> list[str]:
    lines: list[str] = [msg(f"proof.how_{changed.how}", name=one_line(changed.test, 140))]
    if changed.path and not changed.test.startswith(changed.path):
        lines.append(f"  {one_line(changed.path, 140)}")
    lines += (f"  - {one_line(line, 140)}" for line in changed.before)
    return [*lines, *(f"  + {one_line(line, 140)}" for line in changed.after)]
