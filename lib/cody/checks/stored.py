"""What a run's own record has against its patch. It reads no file, so any list can afford it."""

from __future__ import annotations

from collections.abc import Iterator

from cody.core.findings import Finding
from cody.messages import msg
from cody.store.records import Run

PARENT_STALE = "parent-stale"
PARENT_UNAPPLIED = "parent-unapplied"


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
    if run.tests and run.is_refuted_by(run.tests):
        key = "suites.finding_old" if run.tests.only_old_failures else "result.finding_tests"
        yield Finding(rule="tests-failed", message=msg(key))
    elif run.is_refuted_by(run.gauntlet):
        yield Finding(rule="gauntlet-failed", message=msg("result.finding_gauntlet"))
    elif run.finished and _is_untested(run):
        message = msg("result.finding_untested", run=run.id)
        yield Finding(rule="tests-missing", message=message)


def _rejected(run: Run) -> Iterator[Finding]:
    if run.review_passed is False:
        yield Finding(rule="review-rejected", message=msg("roles.rejected"))


def _stale(run: Run) -> Iterator[Finding]:
    if run.stale_parents:
        message = msg("land.stale", runs=", ".join(run.stale_parents), run=run.id)
        yield Finding(rule=PARENT_STALE, message=message)


def _is_untested(run: Run) -> bool:
    if run.test_command and run.tests_passed is None:
        return True
    return run.gauntlet is not None and run.gauntlet_passed is None
