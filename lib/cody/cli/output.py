"""All that the command line prints passes here: secrets masked, control characters defused."""

from __future__ import annotations

import json
import os
from typing import Any

import click

from cody.core.secrets import mask
from cody.core.text import printable


class Styled(str):
    """Text that is already safe, with cody's own colours in it."""


def style(text: str, **look: Any) -> Styled:
    safe = printable(mask(text))
    return Styled(safe if os.environ.get("NO_COLOR") else click.style(safe, **look))


def say(*parts: str, err: bool = False) -> None:
    """Print the parts as one line. click drops the colours when the stream is no terminal."""
    safe = (part if isinstance(part, Styled) else printable(mask(part)) for part in parts)
    click.echo("".join(safe), err=err)


def row(label: str, *parts: str) -> None:
    """A labelled line of a report."""
    say("  ", style(f"{label:<10}", dim=True), *parts)


def warn(message: str) -> None:
    say(style("cody: ", fg="red"), message, err=True)


def print_json(value: object) -> None:
    text = json.dumps(_masked(value), indent=2, ensure_ascii=False)
    # JSON escapes the C0 controls itself; these escapes cover the rest that a terminal obeys.
    click.echo("".join(c if printable(c) == c else f"\\u{ord(c):04x}" for c in text))


def _masked(value: object) -> object:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item) for item in value]
    return mask(value) if isinstance(value, str) else value
