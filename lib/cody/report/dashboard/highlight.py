"""A hunk as blocks of highlighted lines, which a style sheet shows unified or side by side."""

from __future__ import annotations

import functools
import html
import itertools
import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from markupsafe import Markup

from cody.report.diffs import Hunk, Line

if TYPE_CHECKING:
    from pygments.lexer import Lexer

LONGEST_LINE = 500  # some lexers take minutes on minified code
_CLASSES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    **dict.fromkeys(("Token.Name.Function", "Token.Name.Class", "Token.Name.Tag"), "name"),
    **dict.fromkeys(("Token.Name.Decorator", "Token.Generic.Heading"), "name"),
}


def blocks(hunk: Hunk, path: str | None) -> Iterator[list[tuple[Line, Markup]]]:
    """Stretches of unchanged lines and of changed ones, in turns. Without a path, no colours."""
    lexer = _lexer(posixpath.basename(path)) if path else None
    old = _marked([line.text for line in hunk.lines if line.kind != "added"], lexer)
    new = _marked([line.text for line in hunk.lines if line.kind != "removed"], lexer)
    marked = []
    for line in hunk.lines:
        before = Markup() if line.kind == "added" else next(old)
        marked.append((line, before if line.kind == "removed" else next(new)))
    for _, block in itertools.groupby(marked, key=lambda it: it[0].kind == "same"):
        yield list(block)


@functools.lru_cache(maxsize=1_000)
def _lexer(name: str) -> Lexer | None:
    from pygments.lexers import find_lexer_class_for_filename

    found = find_lexer_class_for_filename(name)
    return found(stripnl=False) if found else None


def _marked(lines: list[str], lexer: Lexer | None) -> Iterator[Markup]:
    text = "".join(f"{line}\n" for line in lines)
    is_tame = max(map(len, lines), default=0) <= LONGEST_LINE
    tokens = list(lexer.get_tokens(text)) if lexer and is_tame else []
    if "".join(value for _, value in tokens) != text:  # a reviewer must see the very text
        return map(Markup, html.escape(text).split("\n"))
    parts = []
    for name, run in itertools.groupby(tokens, key=lambda it: _class_of(it[0])):
        safe = html.escape("".join(value for _, value in run))
        start, end = (f'<span class="{name}">', "</span>") if name else ("", "")
        parts.append(start + safe.replace("\n", f"{end}\n{start}") + end)
    return map(Markup, "".join(parts).split("\n"))


@functools.cache
def _class_of(token: object) -> str:
    return next((name for start, name in _CLASSES.items() if str(token).startswith(start)), "")
