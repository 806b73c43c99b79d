"""What a run's own record has against its patch. It reads no file, so any list can afford it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cody.config.project import ProofSettings
from cody.core.findings import Finding
from cody.messages import msg
from cody.store.records import Run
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


def stored_findings(run: Run) -> list[Finding]:
    return [*_unfinished(run), *_bad_evidence(run), *_rejected(run), *_stale(run)]


def _unfinished(run: Run) -> Iterator[Finding]:
    if run.status == "waiting":
        yield Finding(rule="waiting", message=msg("result.finding_waiting"))
    elif not run.finished:
        rule = run.status if run.status in ("failed", "orphan", "expired") else "stopped"
        yield Finding(rule=rule, message=msg("result.finding_unfinished", reason=run.reason))


def _bad_evidence(run: Run) -> Iterator[Finding]:
    if run.unread_rules:
        message = msg("result.finding_unread", files=", ".join(run.unread_rules))
        yield Finding(rule="rules-unread", message=message)
    for evidence in run.refutations:
        rule, key = _REFUTED.get(evidence.kind, (f"{evidence.kind}-failed", "proof.finding_other"))
        if evidence.kind == "gauntlet" and run.is_refuted_by(run.evidence_of("tests")):
            continue
        yield Finding(
            rule=rule, message=msg("suites.finding_old" if evidence.only_old_failures else key)
        )
    if run.expectations and not run.accepts_test_changes:
        message = msg("proof.finding_expectations", n=len(run.expectations), run=run.id)
        yield Finding(rule=EXPECTATIONS, message=message)
    if run.finished and not run.refutations:
        yield from _unproved(run)


def _unproved(run: Run) -> Iterator[Finding]:
    is_outdated = len(run.current_evidence) < len(run.evidence)
    if is_outdated or (run.test_command and run.tests_passed is None):
        yield Finding(rule=UNPROVED, message=msg("result.finding_untested", run=run.id))
    elif run.test_command and not run.evidence_of("judge"):
        yield from unproved_judge(run, ProofSettings())


def unproved_judge(run: Run, corrections: ProofSettings) -> Iterator[Finding]:
    """A run from before proofs existed was tested by its own judge alone."""
    from cody.proof.judge import split_patch

    paths = [path for file in run.files for path in (file.path, file.old_path) if path]
    if split_patch(paths, [run.test_command or ""], corrections).judge:
        yield Finding(rule=UNPROVED, message=msg("proof.finding_unproved", run=run.id))


def standing_findings(run: Run) -> list[Finding]:
    """The stored findings of content, less those that accepting the test changes settles."""
    return without_accepted(run.findings) if run.accepts_test_changes else run.findings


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
