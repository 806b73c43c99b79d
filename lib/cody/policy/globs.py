"""Path patterns in the manner of `.gitignore`, blind to letter case and to the kind of slash."""

from __future__ import annotations

import unicodedata
from fnmatch import fnmatchcase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a path from the root, or a folder above it, is named by the patterns.

    A pattern without an inner slash matches at any depth. `*` stays within a name, `**` crosses
    folders, and a later `!pattern` takes back what it matches.
    """
    names = _names(path)
    matched = False
    for pattern in patterns:
        excludes = pattern.startswith("!")
        if matched == excludes and _covers(_parts(pattern[excludes:]), names):
            matched = not excludes
    return matched


def may_lie_below(folder: str, patterns: Iterable[str]) -> bool:
    """Whether the patterns could name something inside a folder."""
    names = _names(folder)
    return any(
        _covers(_parts(pattern), names, or_below=True)
        for pattern in patterns
        if not pattern.startswith("!")
    )


def folded(path: str) -> str:
    """macOS spells Korean names in decomposed form, and like Windows it ignores case."""
    return unicodedata.normalize("NFC", path).replace("\\", "/").casefold()


def _names(path: str) -> list[str]:
    return [name for name in folded(path).split("/") if name not in ("", ".")]


def _parts(pattern: str) -> list[str]:
    anchored = "/" in folded(pattern).strip().rstrip("/")
    return _names(pattern.strip()) if anchored else ["**", *_names(pattern.strip())]


def _covers(parts: list[str], names: list[str], or_below: bool = False) -> bool:
    reached = {0}  # how many names the parts so far can have used up
    for part in parts:
        if or_below and len(names) in reached:
            return True
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _is(names[at], part)}
        if not reached:
            return False
    return True


def _is(name: str, part: str) -> bool:
    """A name with brackets in it, such as `[id].tsx`, also matches itself."""
    return name == part or (any(sign in part for sign in "*?[") and fnmatchcase(name, part))
