"""The CRAP gate: the more complex a function, the more of it the tests must run."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cody.base.core.findings import Finding
from cody.base.core.text import as_text
from cody.base.messages import msg
from cody.gauntlet.context import GateContext
from cody.gauntlet.coverage import Coverage, Piece
from cody.gauntlet.functions import Function, functions_in
from cody.gauntlet.report import SOURCE_LIMIT, CannotJudge, GateResult, read_plain
from cody.gauntlet.scope import Scope
from cody.gauntlet.suite import Reports, judge_tests
from cody.workspace.copy.removal import remove_folder
from cody.workspace.git.changes import FileChange
from cody.workspace.git.entries import reach_safely, status_within


def scores_before(
    context: GateContext, changes: Sequence[FileChange], scores: Sequence[Score]
) -> dict[Function, Score]:
    """A new function has none. If the old tests give no coverage, today's stands in."""
    changed = {change.path: change for change in changes}
    pairs = [(it, _old_self(context, it.function, changed.get(it.function.path))) for it in scores]
    olds = {score: old for score, old in pairs if old}
    coverage = _old_coverage(context, changes, {old.path for old in olds.values()}) if olds else {}
    return {
        score.function: score_of(old, coverage) if coverage else score._replace(function=old)
        for score, old in olds.items()
    }


def _old_self(context: GateContext, now: Function, change: FileChange | None) -> Function | None:
    if change is None:
        return now
    olds = functions_in(change.renamed_from or change.path, as_text(change.before))
    current = functions_in(now.path, read_plain(context.root, now.path, SOURCE_LIMIT))
    untouched = {function.text for function in current} - {now.text}
    namesakes = [old for old in olds if old.name == now.name and old.text not in untouched]
    lines = now.text.split("\n")
    likeness = {it: difflib.SequenceMatcher(None, it.text.split("\n"), lines) for it in namesakes}
    return max(namesakes, key=lambda old: likeness[old].ratio(), default=None)


def _old_coverage(context: GateContext, changes: Sequence[FileChange], paths: set[str]) -> Coverage:
    old = context.on_a_copy()
    for path in (change.path for change in changes if not change.is_link):
        if status_within(old.root, path):
            remove_folder(old.root / path)
    for change in changes:
        path = change.renamed_from or change.path
        is_free = reach_safely(old.root, path) and not status_within(old.root, path)
        if change.before is not None and is_free:
            (old.root / path).write_bytes(change.before)
    with contextlib.suppress(CannotJudge):
        reports = Reports.expect(old)
        judge_tests(old, reports)
        return reports.coverage(paths)
    return {}


class Score(NamedTuple):
    function: Function
    covered: float
    untested: int = 0  # statements

    @property
    def crap(self) -> float:
        complexity = self.function.complexity
        return complexity**2 * (1 - self.covered) ** 3 + complexity

    def is_worse_than(self, before: Score) -> bool:
        """Taking out a tested line lowers the covered share, and still makes nothing worse."""
        has_grown = self.function.complexity > before.function.complexity
        return self.crap > before.crap and (has_grown or self.untested > before.untested)

    def finding(self, before: Score | None = None) -> Finding:
        function = self.function
        figures = f"CC {function.complexity}  Cov {self.covered:.1%}  CRAP {self.crap:.1f}"
        text = f"{function.name}  {figures}"
        text = msg("crap.was", figures=text, before=before.crap) if before else text
        return Finding(rule="crap", message=text, path=function.path, line=function.first)


Before = Callable[[Sequence[Score]], Mapping[Function, Score]]


def score_of(function: Function, coverage: Coverage) -> Score:
    """A function of which nothing was measured counts as untested."""
    pieces = coverage.get(function.path, {})
    # The line that declares a function runs on import, whether or not the function is called.
    declaration = Piece(function.first) if function.last > function.first else None
    own = [p for p in pieces if function.first <= p.line <= function.last and p != declaration]
    measured = sum(piece.statements for piece in own)
    tested = sum(piece.statements for piece in own if pieces[piece])
    if not measured:
        return Score(function, 0, function.last - function.first + 1)
    return Score(function, tested / measured, measured - tested)


def judge_crap(
    scope: Scope, coverage: Coverage, limit: float, before: Before | None = None
) -> GateResult:
    """With `before`, a function above the limit fails only if it is worse than it was."""
    if not coverage:
        raise CannotJudge(msg("crap.no_source"))
    scores = [score_of(function, coverage) for function in scope.all_functions()]
    if not scores:
        if scope.everything:
            raise CannotJudge(msg("crap.no_function"))
        return GateResult("crap", "pass", msg("crap.none_changed"))
    scores.sort(key=lambda score: -score.crap)
    figures = {"n": len(scores), "limit": float(limit)}
    if above := [score for score in scores if score.crap > limit]:
        return _judge_above(above, before(above) if before else {}, limit, figures)
    return GateResult("crap", "pass", msg("crap.within", highest=float(scores[0].crap), **figures))


def _judge_above(
    above: list[Score], olds: Mapping[Function, Score], limit: float, figures: dict[str, float]
) -> GateResult:
    findings = []
    for score in above:
        old = olds.get(score.function)
        if old is None or old.crap <= limit or score.is_worse_than(old):
            findings.append(score.finding(old))
    if findings:
        return GateResult(
            "crap", "fail", msg("crap.above", above=len(findings), **figures), findings
        )
    return GateResult("crap", "pass", msg("crap.no_worse", above=len(above), **figures))
