"""All that the command line prints passes here: secrets masked, control characters defused."""

from __future__ import annotations

import json
import os
from collections.abc import Container, Sequence
from typing import Any

import click

from cody.base.core.secrets import mask, masked_json
from cody.base.core.text import padded, printable, width
from cody.base.messages import localized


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
    say("  ", style(padded(localized(label), 9) + " ", dim=True), *parts)


def table(header: Sequence[str], rows: Sequence[Sequence[str]], right: Container[int] = ()) -> None:
    """Print columns that line up in any language. Those numbered in `right` are aligned right."""
    lines = [[style(title, dim=True) for title in header], *rows]
    sizes = [[width(click.unstyle(localized(cell))) for cell in line] for line in lines]
    widths = [max(column) for column in zip(*sizes, strict=True)]
    for line, own in zip(lines, sizes, strict=True):
        parts: list[str] = []
        for at, cell in enumerate(line[:-1]):
            gap = " " * (widths[at] - own[at])
            parts += (gap, cell, "  ") if at in right else (cell, gap, "  ")
        say(*parts, line[-1])


def warn(message: str) -> None:
    say(style("cody: ", fg="red"), message, err=True)


def print_json(value: object) -> None:
    text = json.dumps(masked_json(value), indent=2, ensure_ascii=False)
    # JSON escapes the C0 controls itself; these escapes cover the rest that a terminal obeys.
    click.echo("".join(c if printable(c) == c else f"\\u{ord(c):04x}" for c in text))
