"""The verdict on a patch, and what its record has against it. It reads no file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cody.base.config.project import ProofSettings
from cody.base.core.findings import Finding
from cody.base.messages import joined, msg
from cody.base.store.evidence import Evidence, Reason, Verdict
from cody.base.store.records import Run
from cody.suites.layout import is_test_file

PARENT_STALE = "parent-stale"
PARENT_UNAPPLIED = "parent-unapplied"
EXPECTATIONS = "changed-expectations"
UNPROVED = "tests-missing"
_REFUTED = {
    "tests": ("tests-failed", "result.finding_tests"),
    "gauntlet": ("gauntlet-failed", "result.finding_gauntlet"),
    "checks": ("checks-failed", "proof.finding_checks"),
}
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
    muted = {
        "failing": ("no-test-tells", "unexecuted", "unmeasured"),
        **dict.fromkeys(("read", "proven"), ("no-test-tells",)),
    }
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
    elif review or (run.terms.review and not run.refutations):
        yield Reason(code="unreviewed", verdict="read", message=msg("proof.unreviewed", run=run.id))


def _of_record(run: Run) -> Iterator[Reason]:
    if run.unread_rules:
        message = msg("result.finding_unread", files=", ".join(run.unread_rules))
        yield Reason(code="rules-unread", verdict="failing", message=message)
    if run.progress.environment.setup_needed and run.progress.environment.new_packages:
        yield Reason(code="not-installed", verdict="read", message=msg("proof.not_installed"))
    if not run.progress.finished:
        yield Reason(code="unfinished", verdict="read", message=msg("proof.unfinished"))
    if rules := [*dict.fromkeys(finding.rule for finding in run.proof.findings)]:
        message = msg("proof.findings", names=joined(", ", rules))
        yield Reason(code="findings", verdict="read", message=message, names=rules)


def stored_findings(run: Run) -> list[Finding]:
    return [*_unfinished(run), *_bad_evidence(run), *_rejected(run), *_stale(run)]


def _unfinished(run: Run) -> Iterator[Finding]:
    if run.status == "waiting":
        yield Finding(rule="waiting", message=msg("result.finding_waiting"))
    elif not run.progress.finished:
        rule = run.status if run.status in ("failed", "orphan", "expired") else "stopped"
        yield Finding(
            rule=rule, message=msg("result.finding_unfinished", reason=run.progress.reason)
        )


def _bad_evidence(run: Run) -> Iterator[Finding]:
    if run.unread_rules:
        message = msg("result.finding_unread", files=", ".join(run.unread_rules))
        yield Finding(rule="rules-unread", message=message)
    for evidence in run.refutations:
        if evidence.kind != "gauntlet" or not run.is_refuted_by(run.evidence_of("tests")):
            yield _refutation(evidence)
    if run.expectations and not run.accepts_test_changes:
        message = msg("proof.finding_expectations", n=len(run.expectations), run=run.id)
        yield Finding(rule=EXPECTATIONS, message=message)
    if run.progress.finished and not run.refutations:
        yield from _unproved(run)


def _refutation(evidence: Evidence) -> Finding:
    rule, key = _REFUTED.get(evidence.kind, (f"{evidence.kind}-failed", ""))
    own_words = joined("; ", [it.message for it in evidence.reasons if it.verdict == "failing"])
    key = "suites.finding_old" if evidence.only_old_failures else key
    return Finding(rule=rule, message=msg(key) if key else own_words)


def _unproved(run: Run) -> Iterator[Finding]:
    is_outdated = len(run.current_evidence) < len(run.proof.evidence)
    if is_outdated or (run.terms.test and run.tests_passed is None):
        yield Finding(rule=UNPROVED, message=msg("result.finding_untested", run=run.id))
    elif run.terms.test and not run.evidence_of("judge"):
        yield from unproved_judge(run, ProofSettings())


def unproved_judge(run: Run, corrections: ProofSettings) -> Iterator[Finding]:
    """A run from before proofs existed was tested by its own judge alone."""
    from cody.proof.judge import split_patch

    paths = [path for file in run.files for path in (file.path, file.old_path) if path]
    if split_patch(paths, [run.terms.test or ""], corrections).judge:
        yield Finding(rule=UNPROVED, message=msg("proof.finding_unproved", run=run.id))


def standing_findings(run: Run) -> list[Finding]:
    """The stored findings of content, less those that accepting the test changes settles."""
    return without_accepted(run.proof.findings) if run.accepts_test_changes else run.proof.findings


def without_accepted(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if not is_a_test_change(finding)]


def is_a_test_change(finding: Finding) -> bool:
    is_deleted_test = finding.rule == "deleted-file" and is_test_file(finding.path)
    return is_deleted_test or finding.rule in (EXPECTATIONS, "test-removed", "test-skipped")


def _rejected(run: Run) -> Iterator[Finding]:
    if run.review_passed is False:
        yield Finding(rule="review-rejected", message=msg("roles.rejected"))


def _stale(run: Run) -> Iterator[Finding]:
    if run.stale_parents:
        message = msg("land.stale", runs=", ".join(run.stale_parents), run=run.id)
        yield Finding(rule=PARENT_STALE, message=message)
