"""The CRAP gate: the more complex a function, the more of it the tests must run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cody.core.findings import Finding
from cody.gauntlet.coverage import Coverage, Piece
from cody.gauntlet.functions import Function
from cody.gauntlet.report import CannotJudge, Verdict
from cody.gauntlet.scope import Scope
from cody.messages import msg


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
) -> Verdict:
    """With `before`, a function above the limit fails only if it is worse than it was."""
    if not coverage:
        raise CannotJudge(msg("crap.no_source"))
    scores = [score_of(function, coverage) for function in scope.all_functions()]
    if not scores:
        if scope.everything:
            raise CannotJudge(msg("crap.no_function"))
        return Verdict("crap", "pass", msg("crap.none_changed"))
    scores.sort(key=lambda score: -score.crap)
    figures = {"n": len(scores), "limit": float(limit)}
    if above := [score for score in scores if score.crap > limit]:
        return _judge_above(above, before(above) if before else {}, limit, figures)
    return Verdict("crap", "pass", msg("crap.within", highest=float(scores[0].crap), **figures))


def _judge_above(
    above: list[Score], olds: Mapping[Function, Score], limit: float, figures: dict[str, float]
) -> Verdict:
    findings = []
    for score in above:
        old = olds.get(score.function)
        if old is None or old.crap <= limit or score.is_worse_than(old):
            findings.append(score.finding(old))
    if findings:
        return Verdict("crap", "fail", msg("crap.above", above=len(findings), **figures), findings)
    return Verdict("crap", "pass", msg("crap.no_worse", above=len(above), **figures))
