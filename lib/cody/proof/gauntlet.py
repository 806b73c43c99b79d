"""The proof by the gauntlet's gates."""

from __future__ import annotations

from dataclasses import replace

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.suites import SuiteResult
from cody.base.messages import msg
from cody.base.store.evidence import Evidence
from cody.gauntlet.focus import settings_for, with_focus
from cody.gauntlet.report import Report
from cody.proof.subject import Subject, reason

GATE = "gauntlet: "  # a gate that fails is named among the tests, under this prefix


def prove_gauntlet(subject: Subject) -> Evidence | None:
    """Where it can, its run of the tests is also the one that the other proofs read."""
    criteria = subject.criteria
    if not criteria.gauntlet:
        return None
    start = _known_failures(subject)
    if not criteria.gauntlet_runs_tests and _is_worse(
        subject.observe_tests(subject.patched).result, start
    ):
        return None
    report = _run(subject, criteria.gauntlet, start)
    if report.result and _is_worse(report.result, start):
        report = _run(subject, criteria.gauntlet, start)  # a test may be flaky
    return _evidence(subject, report)


def _is_worse(result: SuiteResult, start: SuiteResult | None) -> bool:
    return not result.ok and not (start and result.fails_only_as(start))


def _evidence(subject: Subject, report: Report) -> Evidence:
    failed = [GATE + it.gate for it in report.verdicts if it.status == "fail"]
    if subject.criteria.gauntlet_runs_tests and report.result and not report.result.ok:
        if subject.observe_tests(subject.patched).result.ok and failed == [GATE + "tests"]:
            waited = [reason("gates-waited", "read")]
            return Evidence(kind="gauntlet", reasons=waited, text=report.message())
        failed.remove(GATE + "tests")  # the proof by tests names them
    return Evidence(
        kind="gauntlet",
        passed=report.ok,
        reasons=[reason("gauntlet-failed", "failing", failed)] if failed else [],
        text=report.message(),
        only_old_failures=report.only_old_failures,
    )


def _known_failures(subject: Subject) -> SuiteResult | None:
    if not subject.criteria.test_line:
        return None
    start = subject.observe_tests(subject.start)
    return replace(start.result, failed=(*start.result.failed, *start.flaky))


def _run(subject: Subject, gauntlet: Gauntlet, start: SuiteResult | None) -> Report:
    from cody.gauntlet.run import run_gauntlet

    criteria, runner = subject.criteria, subject.runner
    watched = subject.watched if criteria.gauntlet_runs_tests else ()
    inside = [it for it in subject.changes if not it.path.startswith("../")]
    runner.on_run(subject.patched, msg("land.what_gauntlet"))
    with runner.opened(subject.patched) as shell:
        report = run_gauntlet(
            settings_for(gauntlet, criteria.focus),
            criteria.test_command,
            shell,
            with_focus(inside, criteria.focus, shell.cwd),
            scratch=runner.scratch,
            workspace=runner.workspace,
            baseline=start,
            watched=watched,
        )
    if report.run and criteria.test_line and criteria.gauntlet_runs_tests:
        runner.record(subject.patched, criteria.test_line, report.run)
    return report
