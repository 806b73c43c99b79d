"""The templates that both pages share. Every value is masked, defused and escaped on its way in."""

from __future__ import annotations

import functools
import html
import itertools
import posixpath
import re
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup, escape

from cody.app.report.diffs import Hunk, Line
from cody.app.report.times import minute, span
from cody.base.core.cycles import local
from cody.base.core.money import brief_usd, fine_usd, to_cents, usd
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.messages import localized, msg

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
FOLDER = Path(__file__).with_name("templates")


def templates(language: str, zone: tzinfo | None, *more: Path) -> jinja2.Environment:
    """With `more` folders, for the live page, whose content policy allows no `style` attribute."""

    def shown(value: Any) -> Any:
        is_text = isinstance(value, str) and not isinstance(value, Markup)
        return printable(mask(localized(value, language))) if is_text else value

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*more, FOLDER]),
        autoescape=True,
        finalize=shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {
        "language": language,
        "is_live": bool(more),
        "style": "data-style" if more else "style",
        "msg": msg,
        "t": lambda key, **values: msg(f"dashboard.{key}", **values),
    }
    environment.filters |= {
        "usd": usd,
        "cents": to_cents,
        "brief": brief_usd,
        "fine": fine_usd,
        "minute": lambda at: minute(at, zone),
        "day": lambda at, form="%m-%d": local(at, zone).strftime(form),
        "span": span,
        "one_line": lambda text, width: one_line(shown(text), width),
        "commands": lambda text: _with_commands(shown(text)),
        "blocks": blocks,
    }
    return environment


def _with_commands(text: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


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
