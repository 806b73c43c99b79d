"""Chooses the patches that land together: all that merge, less those that make the checks fail."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from typing import TypeVar

Patch = TypeVar("Patch")


def passing_patches(
    candidates: Sequence[Patch],
    merging: Callable[[Sequence[Patch]], list[Patch]],
    fails: Callable[[Sequence[Patch]], bool],
) -> tuple[list[Patch], list[list[Patch]]]:
    """Return the patches that pass together, and each failing series that ends in a culprit.

    `merging` keeps those of some patches that can be merged, in order. What is returned was
    tested as a whole, unless it is empty. Of two patches that clash, the later is the culprit.
    """
    remaining, clashes, passing = list(candidates), [], 0
    while len(merged := merging(remaining)) > passing and fails(merged):
        lengths = range(len(merged))
        failing = bisect.bisect_left(lengths, True, passing + 1, key=lambda n: fails(merged[:n]))
        clashes.append(merged[:failing])
        # A patch that conflicted only with the culprit gets another chance in the next round.
        remaining.remove(merged[failing - 1])
        passing = failing - 1
    return merged, clashes
