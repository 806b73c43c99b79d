"""The files that name a project's packages: telling them apart, reading and merging them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from cody.base.core.text import as_text

LOCK_FILES = (
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "uv.lock",
    "Cargo.lock",
    "go.sum",
)
_STRUCTURED = ("package.json", "pyproject.toml", "Cargo.toml")
_BY_LINE = re.compile(r"go\.mod|[\w.-]*requirements[\w.-]*\.(txt|in)")
_DEPENDENCIES = re.compile(r"(?i).*dependencies|dependency-groups")
_GO_REQUIREMENT = re.compile(r"(?:require )?([\w./~-]+ v[\w.+-]+)(?: // indirect)?")
Values = tuple[set[tuple[str, ...]], set[tuple[str, ...]]]


class Disagreement(ValueError):
    """Both sides have changed one value."""


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def is_lock_file(path: str) -> bool:
    return _name(path) in LOCK_FILES


def is_manifest(path: str) -> bool:
    return _name(path) in _STRUCTURED or lists_by_line(path)


def lists_by_line(path: str) -> bool:
    return bool(_BY_LINE.fullmatch(_name(path)))


def values_of(path: str, content: bytes) -> Values:
    """A manifest's dependencies, and all else in it: each value after the keys that lead to it.

    Raises ValueError if it cannot be read.
    """
    if lists_by_line(path):
        lines = {line.strip() for line in as_text(content).split("\n")} - {"", "require (", ")"}
        return (_of_go_module if _name(path) == "go.mod" else _of_requirements)(lines)
    values = {*_leaves(_parsed(path, content), ())}
    needs = {it for it in values if any(map(_DEPENDENCIES.fullmatch, it[:-1]))}
    return needs, values - needs


def _of_go_module(lines: set[str]) -> Values:
    found = {line: _GO_REQUIREMENT.fullmatch(line) for line in lines}
    return {(it[1],) for it in found.values() if it}, {(it,) for it in lines if not found[it]}


def _of_requirements(lines: set[str]) -> Values:
    return {(it,) for it in lines if it[0] not in "#-"}, {(it,) for it in lines if it[0] == "-"}


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, keys)
    else:
        yield (*keys, str(value))


def _parsed(path: str, content: bytes) -> Any:
    import tomlkit

    text = content.decode("utf-8-sig")
    return json.loads(text or "{}") if path.endswith(".json") else tomlkit.parse(text)


def merged_manifest(path: str, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Merge by keys where lines conflict, as they do when both sides add a dependency."""
    import tomlkit

    if _name(path) not in _STRUCTURED:
        return None
    try:
        merged = _parsed(path, ours)
        _take_changes(merged, _parsed(path, base), _parsed(path, theirs))
    except (ValueError, AttributeError):
        return None
    if not path.endswith(".json"):
        return tomlkit.dumps(merged).encode()
    indent = re.search(rb"(?m)^[ \t]+", ours)
    text = json.dumps(merged, indent=indent and indent[0].decode(), ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n" if b"\r\n" in ours else "\n").encode()


def _take_changes(ours: MutableMapping[str, Any], base: Any, theirs: Any) -> None:
    for key in dict.fromkeys([*theirs, *base]):
        mine, old, new = ours.get(key), base.get(key), theirs.get(key)
        if new in (old, mine):
            continue
        if isinstance(mine, MutableMapping) and isinstance(new, Mapping):
            _take_changes(mine, old or {}, new)
        elif mine != old:
            _take_items(mine, old or [], new)
        elif new is None:
            del ours[key]
        else:
            ours[key] = new


def _take_items(mine: Any, old: Any, new: Any) -> None:
    """Two lists merge unless both sides have replaced the same item."""
    if not all(isinstance(side, list) for side in (mine, old, new)):
        raise Disagreement
    for item in (it for it in old if it not in new):
        mine.remove(item)
    mine.extend([it for it in new if it not in old and it not in mine])
