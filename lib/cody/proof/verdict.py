"""The verdict on a patch, from its stored evidence and what the user accepts. It reads no file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from cody.messages import joined, msg
from cody.store.evidence import Reason, Verdict
from cody.store.records import Run

WORST_FIRST: tuple[Verdict | None, ...] = ("failing", "read", "proven", "holds", None)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reasons: list[Reason]  # the worst first


def judgement_of(run: Run) -> Judgement | None:
    """None for a patch that has not been proved, as in a run from before proofs existed."""
    if not run.evidence_of("judge") or not run.files:
        return None
    reasons = [*_of_evidence(run), *_of_review(run), *_of_record(run)]
    reasons.sort(key=lambda reason: WORST_FIRST.index(reason.verdict))
    verdict = (reasons[0].verdict if reasons else None) or "holds"
    # Beside a worse verdict, these would only distract.
    muted = {"failing": ("no-test-tells", "unexecuted", "unmeasured"), "read": ("no-test-tells",)}
    return Judgement(verdict, [it for it in reasons if it.code not in muted.get(verdict, ())])


def verdict_of(run: Run) -> Verdict | None:
    judgement = judgement_of(run)
    return judgement.verdict if judgement else None


def _of_evidence(run: Run) -> Iterator[Reason]:
    for evidence in run.current_evidence:
        is_accepted = not run.is_refuted_by(evidence)
        for reason in evidence.reasons:
            is_waived = is_accepted and reason.verdict == "failing"
            yield reason.model_copy(update={"verdict": None}) if is_waived else reason


def _of_review(run: Run) -> Iterator[Reason]:
    review = run.standing_review
    if review and review.passed is False:
        yield Reason(code="review-rejected", verdict="failing", message=msg("roles.rejected"))
    elif review and review.passed:
        yield Reason(code="review-approved", verdict=None, message=msg("result.mark_approved"))
    elif review or (run.wants_review and not run.refutations):
        yield Reason(code="unreviewed", verdict="read", message=msg("proof.unreviewed", run=run.id))


def _of_record(run: Run) -> Iterator[Reason]:
    if run.unread_rules:
        message = msg("result.finding_unread", files=", ".join(run.unread_rules))
        yield Reason(code="rules-unread", verdict="failing", message=message)
    if not run.finished:
        yield Reason(code="unfinished", verdict="read", message=msg("proof.unfinished"))
    if rules := [*dict.fromkeys(finding.rule for finding in run.findings)]:
        message = msg("proof.findings", names=joined(", ", rules))
        yield Reason(code="findings", verdict="read", message=message, names=rules)
