"""The CRAP gate: the more complex a function, the more of it the tests must run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from cody.core.text import count
from cody.gauntlet.coverage import Coverage, Piece
from cody.gauntlet.functions import Function
from cody.gauntlet.report import CannotJudge, Finding, Verdict
from cody.gauntlet.scope import Scope


class Score(NamedTuple):
    function: Function
    covered: float

    @property
    def crap(self) -> float:
        complexity = self.function.complexity
        return complexity**2 * (1 - self.covered) ** 3 + complexity

    def finding(self) -> Finding:
        function = self.function
        figures = f"CC {function.complexity}  Cov {self.covered:.1%}  CRAP {self.crap:.1f}"
        return Finding(function.path, function.first, f"{function.name}  {figures}")


def covered_share(function: Function, pieces: Mapping[Piece, bool]) -> float:
    """A function of which nothing was measured counts as untested."""
    # The line that declares a function runs on import, whether or not the function is called.
    declaration = Piece(function.first) if function.last > function.first else None
    own = [p for p in pieces if function.first <= p.line <= function.last and p != declaration]
    measured = sum(piece.statements for piece in own)
    return sum(piece.statements for piece in own if pieces[piece]) / measured if measured else 0


def judge_crap(scope: Scope, coverage: Coverage, limit: float) -> Verdict:
    if not coverage:
        raise CannotJudge("the coverage report names no source file; check gauntlet.source")
    scores = [Score(f, covered_share(f, coverage.get(f.path, {}))) for f in scope.all_functions()]
    if not scores:
        if scope.everything:
            raise CannotJudge("the source has no function; check gauntlet.source")
        return Verdict("crap", "pass", "no function changed")
    scores.sort(key=lambda score: -score.crap)
    judged = count(len(scores), "function")
    if above := [score for score in scores if score.crap > limit]:
        summary = f"{len(above):,} of {judged} above {limit:g}: split them, or test them"
        return Verdict("crap", "fail", summary, [score.finding() for score in above])
    return Verdict("crap", "pass", f"{judged}, at most {scores[0].crap:.1f} (limit {limit:g})")
