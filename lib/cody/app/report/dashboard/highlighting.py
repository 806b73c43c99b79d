"""A hunk's lines as HTML: coloured by their language, with the changed words marked."""

from __future__ import annotations

import difflib
import functools
import html
import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from cody.app.report.diffs import Hunk, Line

if TYPE_CHECKING:
    from pygments.lexer import Lexer

LONGEST_LINE = 500  # some lexers take minutes on minified code
LEAST_ALIKE = 0.5  # two lines that share less are no edit of each other
_WORD = re.compile(r"\w+|\s+|.")
_CLASSES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    **dict.fromkeys(("Token.Name.Function", "Token.Name.Class", "Token.Name.Tag"), "name"),
    **dict.fromkeys(("Token.Name.Decorator", "Token.Generic.Heading"), "name"),
}
Pieces = list[tuple[str, str]]  # of one line, each with its class


def blocks(hunk: Hunk, path: str | None) -> Iterator[list[tuple[Line, Markup]]]:
    """Stretches of unchanged lines and of changed ones, in turns. Without a path, no colours."""
    lexer = _lexer(posixpath.basename(path)) if path else None
    old = _coloured([line.text for line in hunk.lines if line.kind != "added"], lexer)
    new = _coloured([line.text for line in hunk.lines if line.kind != "removed"], lexer)
    for _, group in itertools.groupby(hunk.lines, key=lambda line: line.kind == "same"):
        lines = list(group)
        block, changed = [], _changed_words(lines)
        for line in lines:
            before = [] if line.kind == "added" else next(old)
            pieces = before if line.kind == "removed" else next(new)
            block.append((line, _as_html(pieces, changed.get(line, set()))))
        yield block


def _changed_words(block: Sequence[Line]) -> dict[Line, set[int]]:
    """For each removed line and the added one in its place: the columns in which they differ."""
    removed, added = ([it for it in block if it.kind == kind] for kind in ("removed", "added"))
    changed = {}
    for old, new in zip(removed, added, strict=False):
        changed[old], changed[new] = _differing_columns(old.text, new.text)
    return changed


def _differing_columns(old: str, new: str) -> tuple[set[int], set[int]]:
    """Empty for lines that have too little in common for marks to help."""
    if max(len(old), len(new)) > LONGEST_LINE:
        return set(), set()
    before, after = _WORD.findall(old), _WORD.findall(new)
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    if matcher.ratio() < LEAST_ALIKE:
        return set(), set()
    edits = [it for it in matcher.get_opcodes() if it[0] != "equal"]
    return _columns(before, [it[1:3] for it in edits]), _columns(after, [it[3:5] for it in edits])


def _columns(words: list[str], spans: Sequence[tuple[int, int]]) -> set[int]:
    starts = [0, *itertools.accumulate(map(len, words))]
    return {column for first, end in spans for column in range(starts[first], starts[end])}


def _as_html(pieces: Pieces, changed: set[int]) -> Markup:
    if changed:
        letters = ((name, letter) for name, text in pieces for letter in text)
        pieces = [
            (f"{name} word".strip() if at in changed else name, letter)
            for at, (name, letter) in enumerate(letters)
        ]
    parts = []
    for name, group in itertools.groupby(pieces, key=lambda piece: piece[0]):
        safe = html.escape("".join(text for _, text in group))
        parts.append(f'<span class="{name}">{safe}</span>' if name else safe)
    return Markup("".join(parts))


@functools.lru_cache(maxsize=1_000)
def _lexer(name: str) -> Lexer | None:
    from pygments.lexers import find_lexer_class_for_filename

    found = find_lexer_class_for_filename(name)
    return found(stripnl=False) if found else None


def _coloured(lines: list[str], lexer: Lexer | None) -> Iterator[Pieces]:
    text = "".join(f"{line}\n" for line in lines)
    is_tame = max(map(len, lines), default=0) <= LONGEST_LINE
    tokens = list(lexer.get_tokens(text)) if lexer and is_tame else []
    if "".join(value for _, value in tokens) != text:  # a reviewer must see the very text
        return ([("", line)] for line in lines)
    coloured: list[Pieces] = [[]]
    for token, value in tokens:
        for at, part in enumerate(value.split("\n")):
            if at:
                coloured.append([])
            if part:
                coloured[-1].append((_class_of(token), part))
    return iter(coloured)


@functools.cache
def _class_of(token: object) -> str:
    return next((name for start, name in _CLASSES.items() if str(token).startswith(start)), "")
