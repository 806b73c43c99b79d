"""One mutant, whichever tool made it."""

from __future__ import annotations

from typing import Literal, NamedTuple

# "void": it does not compile, or a comment switches it off. "unknown": it got no verdict.
Fate = Literal["killed", "timeout", "survived", "uncovered", "void", "unknown"]


class Mutant(NamedTuple):
    path: str
    line: int
    fate: Fate
    change: str
