"""Path patterns in the manner of `.gitignore`, blind to letter case and to the kind of slash."""

from __future__ import annotations

import os

from cody.base.core.text import folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Sequence

# They hold other people's files, often under the same names as the project's own.
NOT_SEARCHED = {".git", "node_modules", ".venv", "venv", "__pycache__", ".tox"}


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


def walk(
    root: str, patterns: Sequence[str], start: str = "", known: Container[str] = ()
) -> Iterator[tuple[str, bool]]:
    """Each folder that is searched and each file that matches, with whether it is a file.

    The `known` folders below the start are left out.
    """
    pending = [start] if NOT_SEARCHED.isdisjoint(start.split("/")) else []
    for folder in pending:
        if not may_lie_below(folder, patterns):
            continue
        yield folder, False
        try:
            entries = sorted(os.scandir(os.path.join(root, folder)), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            path = f"{folder}/{entry.name}".lstrip("/")
            if not entry.is_dir(follow_symlinks=False):
                if matches(path, patterns):
                    yield path, True
            elif entry.name not in NOT_SEARCHED and path not in known:
                pending.append(path)


def patterns_below(patterns: Iterable[str], folder: str) -> list[str]:
    """Patterns that name, from inside `folder`, what these name from above it."""
    names, below = _names(folder), []
    for pattern in patterns:
        sign = "!" * pattern.startswith("!")
        parts = _parts(pattern[len(sign) :])
        below += [f"{sign}/{'/'.join(rest) or '**'}" for rest in _remainders(parts, names)]
    return list(dict.fromkeys(below))


def _remainders(parts: list[str], names: list[str]) -> list[list[str]]:
    """What can be left of a pattern once it has matched all these names."""
    if not parts or not names:
        return [parts]
    if parts[0] == "**":
        return _remainders(parts, names[1:]) + _remainders(parts[1:], names)
    return _remainders(parts[1:], names[1:]) if name_matches(names[0], parts[0]) else []


def _names(path: str) -> list[str]:
    return [name for name in folded(path).replace("\\", "/").split("/") if name not in ("", ".")]


def _parts(pattern: str) -> list[str]:
    anchored = "/" in pattern.replace("\\", "/").strip().rstrip("/")
    return _names(pattern) if anchored else ["**", *_names(pattern)]


def _covers(parts: list[str], names: list[str], or_below: bool = False) -> bool:
    reached = {0}  # how many names the parts so far can have used up
    for part in parts:
        if or_below and len(names) in reached:
            return True
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                at + 1 for at in reached if at < len(names) and name_matches(names[at], part)
            }
        if not reached:
            return False
    return True


def name_matches(name: str, part: str) -> bool:
    """Whether one name fits a wildcard. `[id].tsx` also matches itself."""
    if name == part or not any(sign in part for sign in "*?["):
        return name == part
    from fnmatch import fnmatchcase  # it imports `re`, which most hooks do without

    return fnmatchcase(name, part)
