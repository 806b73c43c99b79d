"""Which lines of a file are new, and which are gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from cody.core.text import as_text

Lines = list[tuple[int, str]]  # each with its number, from 1
_MOST_PAIRS = 200_000  # of equal lines; aligning takes time in their number, and more


def is_binary(content: bytes) -> bool:
    """By git's own rule."""
    return b"\0" in content[:8000]


def is_text(content: bytes) -> bool:
    """Unlike git, it takes UTF-16 for text."""
    return "\0" not in as_text(content[:8000])


def compare_lines(before: bytes | None, after: bytes | None) -> tuple[Lines, Lines]:
    """The removed and the added lines. Another kind of line end makes no line new."""
    old, new = _split(before), _split(after)
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    counts = Counter(old)
    if sum(counts[line] for line in new) > _MOST_PAIRS:
        removed, added = _surplus(old, new), _surplus(new, old)
    else:
        edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        removed = [
            n for tag, first, end, _, _ in edits if tag != "equal" for n in range(first, end)
        ]
        added = [n for tag, _, _, first, end in edits if tag != "equal" for n in range(first, end)]
    return [(head + n + 1, old[n]) for n in removed], [(head + n + 1, new[n]) for n in added]


def _split(content: bytes | None) -> list[str]:
    return as_text(content).removesuffix("\n").split("\n") if content and is_text(content) else []


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _surplus(lines: Sequence[str], others: Sequence[str]) -> list[int]:
    """Takes linear time, at the price that a line which only moved does not count."""
    left, found = Counter(others), []
    for number, line in enumerate(lines):
        left[line] -= 1
        if left[line] < 0:
            found.append(number)
    return found
