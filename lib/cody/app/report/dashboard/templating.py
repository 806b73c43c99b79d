"""The templates that both pages share. Every value is masked, defused and escaped on its way in."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import tzinfo
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from cody.app.report.dashboard.highlighting import blocks
from cody.app.report.times import minute, span
from cody.base.core.cycles import local
from cody.base.core.money import brief_usd, fine_usd, to_cents, usd
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.messages import localized, msg

FOLDER = Path(__file__).with_name("templates")


def templates(
    language: str, zone: tzinfo | None, *more: Path, reword: Callable[[str], str] = str
) -> jinja2.Environment:
    """With `more` folders, for the live page, whose content policy allows no `style` attribute."""

    def shown(value: Any) -> Any:
        is_text = isinstance(value, str) and not isinstance(value, Markup)
        return printable(mask(localized(reword(value), language))) if is_text else value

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
