"""The proof by tests: on the start, on the patch, and on each of the patch's two parts alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from cody.base.core.suites import Comparison, Expectation
from cody.base.store.evidence import Evidence, Reason
from cody.gauntlet.focus import focus_of_test
from cody.proof.comparison import Results
from cody.proof.expectations import expectation, is_renamed
from cody.proof.judge import changes_inner_tests
from cody.proof.subject import MOST_NAMES, Subject, reason
from cody.proof.trees import without
from cody.workspace.git.changes import FileChange

EXPECTATIONS_WITH_LINES = 50
LEAST_PATIENCE = 20  # seconds


def prove_tests(subject: Subject) -> Evidence | None:
    if not subject.criteria.test_line:
        return None
    results, flaky = _results(subject)
    comparison = replace(_compare(subject, results), flaky=flaky)
    faults = [*_faults(results, comparison, _name(subject))]
    only_old = _has_only_old_failures(subject, results, comparison, faults)
    evidence = Evidence(
        kind="tests",
        passed=not faults,
        reasons=faults,
        text=subject.observe_tests(subject.patched).text,
        comparison=comparison,
        only_old_failures=only_old,
    )
    if evidence.passed or only_old:
        evidence = _with_findings(subject, results, evidence)
    for hint in subject.observe_tests(subject.patched).hints:
        evidence.reasons.append(Reason(code="confined", verdict=None, message=hint))
    if flaky:
        evidence.reasons.append(reason("flaky", None, flaky))
    return evidence


def _results(subject: Subject) -> tuple[Results, tuple[str, ...]]:
    """Without the flaky tests. The start's judge is not asked about a patch that fails its own."""
    start, patched = subject.observe_tests(subject.start), subject.observe_tests(subject.patched)
    old_judge = patched
    if subject.split.judge:
        is_worth_it = patched.result.ok or patched.result.fails_only_as(start.result)
        old_judge = subject.observe_tests(subject.with_old_judge) if is_worth_it else start
    flaky = tuple(dict.fromkeys([*start.flaky, *patched.flaky, *old_judge.flaky]))
    return Results(*(without(it.result, flaky) for it in (start, patched, old_judge))), flaky


def _name(subject: Subject) -> str:
    """What stands for all the tests where the runner names none."""
    return subject.criteria.test_command or subject.criteria.test_line or ""


def _compare(subject: Subject, results: Results) -> Comparison:
    start, patched = results.start, results.patched
    fixed, broken, old = _changes(results, _name(subject))
    has_inner_tests = any(map(any, _inner_tests(subject).values()))
    return Comparison(
        fixed=tuple(fixed[:MOST_NAMES]),
        broken=tuple(broken),
        still_failing=tuple(old),
        lost=results.fewer,
        doubt=patched.doubt or (None if patched.ok or start.names_all_failures else start.doubt),
        vanished=() if has_inner_tests else tuple(results.lost_by_source()[1][:MOST_NAMES]),
    )


def _changes(results: Results, command: str) -> tuple[list[str], list[str], list[str]]:
    """The fixed, the broken and the still failing. Without names, the command stands for them."""
    start, patched = results.start, results.patched
    if not (patched.ok or results.broken or results.still_failing):
        return (results.fixed, [command], []) if start.ok else (results.fixed, [], [command])
    if (
        results.old_judge.ok
        and patched.ok
        and not (start.ok or start.has_names or patched.has_names)
    ):
        return [command], [], []
    return results.fixed, results.broken, results.still_failing


def _faults(results: Results, comparison: Comparison, command: str) -> Iterator[Reason]:
    start, patched = results.start, results.patched
    if patched.ok and start.has_names and not patched.has_names:
        yield reason("no-report", "failing", [command])
        return
    if patched.exit_hides_failures and not start.exit_hides_failures:
        yield reason("exit-hidden", "failing", patched.failed)
    if comparison.broken:
        yield reason("broken", "failing", comparison.broken)
    if comparison.vanished:
        yield reason("vanished", "failing", comparison.vanished)
    if comparison.still_failing:
        yield reason("old-failures", "failing", comparison.still_failing)


def _has_only_old_failures(
    subject: Subject, results: Results, comparison: Comparison, faults: Sequence[Reason]
) -> bool:
    is_the_task = subject.criteria.focus in map(focus_of_test, results.patched.failed)
    is_certain = not comparison.doubt and not is_the_task
    return is_certain and [fault.code for fault in faults] == ["old-failures"]


def _with_findings(subject: Subject, results: Results, evidence: Evidence) -> Evidence:
    """For a patch that breaks nothing: what it expects anew, and what proves it."""
    comparison = evidence.comparison or Comparison()
    expectations = _expectations(subject, results, comparison)
    changed = {it.test for it in expectations}
    comparison = replace(
        comparison, fixed=tuple(it for it in comparison.fixed if it not in changed)
    )
    noticing = _noticing(subject, results, needs_confirming=not comparison.fixed)
    fixed = comparison.fixed if results.patched.passes else ()
    proven_by = [*dict.fromkeys([*fixed, *(noticing or ())])][:MOST_NAMES]
    reasons = [*evidence.reasons, *_doubts(subject, results, expectations)]
    if proven_by:
        reasons.append(reason("proven-by", "proven", proven_by))
    elif results.patched.passes and not expectations:
        reasons.append(reason("no-test-tells", "holds", n=len(results.patched.passes)))
    found = {"expectations": expectations, "proven_by": proven_by, "reasons": reasons}
    notice_change = None if noticing is None else bool(noticing)
    return evidence.model_copy(
        update={**found, "comparison": comparison, "notice_change": notice_change}
    )


def _doubts(
    subject: Subject, results: Results, expectations: Sequence[Expectation]
) -> Iterator[Reason]:
    if expectations:
        yield reason("changed-expectations", "read", [it.test for it in expectations])
    if not results.patched.passes:
        yield reason("unnamed", "read")
    if shared := [path for path, touched in _inner_tests(subject).items() if any(touched)]:
        yield reason("shared-file", "read", shared)
    if not results.patched.ok and "&&" in _name(subject):
        yield reason("later-steps", "read")


def _inner_tests(subject: Subject) -> dict[str, tuple[bool, bool]]:
    source = (it for it in subject.changes if it.path in subject.split.source)
    return {it.path: changes_inner_tests(it, subject.tests_at_start) for it in source}


def _expectations(subject: Subject, results: Results, comparison: Comparison) -> list[Expectation]:
    shared = _inner_tests(subject)
    judge = [
        change
        for change in subject.changes
        if {change.path, change.renamed_from} & subject.split.judge
        or any(shared.get(change.path, ()))
    ]
    changed = [*results.overruled, *_whole_command(subject, results, comparison)]
    if any(lost_lines for lost_lines, _ in shared.values()):
        changed += comparison.fixed  # the start's form of these tests cannot be run apart
    gone, skipped = _gone(results, judge), {*results.patched.skipped}
    found = []
    for at, name in enumerate([*dict.fromkeys([*changed, *gone])][:MOST_NAMES]):
        files = judge if at < EXPECTATIONS_WITH_LINES else ()
        if name not in gone:
            found.append(expectation(name, "changed", files))
        else:
            found.append(expectation(name, "skipped" if name in skipped else "removed", files))
    return found


def _gone(results: Results, judge: Sequence[FileChange]) -> list[str]:
    """The tests that the patch removes or skips. One that only moves or is renamed is not gone."""
    by_source = {*results.stopped_by_source}
    may_move = {*results.old_judge.passes} - {*results.patched.skipped}
    by_judge = [
        name
        for name in results.missing
        if name not in by_source
        and not (name in may_move and is_renamed(name, results.new_passes, judge))
    ]
    return [*by_judge, *(name for names in results.lost_by_source() for name in names)]


def _whole_command(subject: Subject, results: Results, comparison: Comparison) -> list[str]:
    """The command itself, where it passes by the patch's judge alone, and no test says why."""
    split, old = subject.split, results.old_judge
    if comparison.lost and not results.patched.passes:
        return [_name(subject)]
    if old.ok or old.failed or not results.patched.ok:
        return []
    # New tests alone can rightly lift the coverage over a threshold, or be what the command names.
    suspects = split.settings if old.passes else split.judge
    is_new = not old.passes and not suspects & _present(subject, "before")
    return [_name(subject)] if suspects and not is_new else []


def _present(subject: Subject, side: Literal["before", "after"]) -> set[str]:
    return {change.path for change in subject.changes if getattr(change, side) is not None}


def _noticing(subject: Subject, results: Results, *, needs_confirming: bool) -> list[str] | None:
    """The tests that fail without the patch's source. None where that was not tried."""
    split = subject.split
    adds_to_judge = split.judge & _present(subject, "after")
    if subject.only_for_faults or not (adds_to_judge and split.source and results.patched.passes):
        return None
    line = subject.criteria.test_line or ""
    runner = subject.runner
    if usual := subject.observe_tests(subject.patched).seconds:
        # The test of a mended endless loop never ends on the old source.
        runner = replace(runner, timeout=min(runner.timeout, LEAST_PATIENCE + 3 * usual))
    seen = runner.observe(subject.with_old_source, line)
    if needs_confirming and results.noticing(seen.result):
        seen = runner.confirm(subject.with_old_source, line)
    if seen.exit_code is None:
        return None
    return [name for name in results.noticing(seen.result) if name not in seen.flaky]
