"""All that the command line prints passes here: secrets masked, control characters defused."""

from __future__ import annotations

import json
import os
from typing import Any

import click

from cody.core.secrets import mask, masked_json
from cody.core.text import padded, printable
from cody.messages import localized


class Styled(str):
    """Text that is already safe, with cody's own colours in it."""


def style(text: str, **look: Any) -> Styled:
    safe = printable(mask(localized(text)))
    return Styled(safe if os.environ.get("NO_COLOR") else click.style(safe, **look))


def say(*parts: str, err: bool = False) -> None:
    """Print the parts as one line. click drops the colours when the stream is no terminal."""
    safe = (
        part if isinstance(part, Styled) else printable(mask(localized(part))) for part in parts
    )
    click.echo("".join(safe), err=err)


def row(label: str, *parts: str) -> None:
    """A labelled line of a report."""
    say("  ", style(padded(localized(label), 10), dim=True), *parts)


def warn(message: str) -> None:
    say(style("cody: ", fg="red"), message, err=True)


def print_json(value: object) -> None:
    text = json.dumps(masked_json(value), indent=2, ensure_ascii=False)
    # JSON escapes the C0 controls itself; these escapes cover the rest that a terminal obeys.
    click.echo("".join(c if printable(c) == c else f"\\u{ord(c):04x}" for c in text))
