"""`--help` in the user's language, wrapped by the columns that its letters take."""

from __future__ import annotations

import re
from collections.abc import Iterable

import click

from cody.base.core.text import padded, width
from cody.base.messages import current_language

_UNCUT = 1_000  # click shortens a command's summary to the formatter's width


class HelpFormatter(click.HelpFormatter):
    def __init__(self, width: int | None = None, max_width: int | None = None) -> None:
        super().__init__(width=width, max_width=max_width)
        self._columns, self.width = self.width, _UNCUT

    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, f"{translated('Usage')}: ")

    def write_heading(self, heading: str) -> None:
        super().write_heading(translated(heading))

    def write_text(self, text: str) -> None:
        for number, paragraph in enumerate(text.split("\n\n")):
            self.write("\n" if number else "")
            self._write_wrapped("", translated(" ".join(paragraph.split())))

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2
    ) -> None:
        rows = list(rows)
        column = max((width(term) for term, _ in rows if width(term) <= col_max), default=0)
        for term, text in rows:
            if width(term) > column:
                self._write_wrapped("", term)
            words, _, extra = re.sub(r"^\[", "  [", text).partition("  [")
            said = translated(words) + (f" [{translated(extra[:-1])}]" if extra else "")
            self._write_wrapped(padded("" if width(term) > column else term, column + 2), said)

    def _write_wrapped(self, start: str, text: str) -> None:
        line = " " * self.current_indent + start
        margin = width(line)
        for word in text.split():
            if width(line) > margin and width(line + word) > self._columns:
                self.write(line.rstrip() + "\n")
                line = " " * margin
            line += f"{word} "
        self.write(line.rstrip() + "\n")


def translated(text: str) -> str:
    """A help text, or the first sentence of one, in the user's language."""
    if current_language() == "en":
        return text
    from cody.base.messages.help import KOREAN

    whole = next((it for it in KOREAN if it.startswith(f"{text} ") and text.endswith(".")), None)
    return KOREAN.get(text) or (KOREAN[whole].partition(". ")[0] + "." if whole else text)
