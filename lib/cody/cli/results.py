"""Opening the client, and showing what it returns."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from cody.app.client.facade import Client
from cody.app.report.proof import verdict_rows
from cody.app.report.run_view import RunView
from cody.app.report.views import Row, Tone
from cody.base.core.errors import CodyError
from cody.base.core.findings import Finding
from cody.base.core.money import brief_usd, from_dollars, usd
from cody.base.core.text import one_line
from cody.base.messages import joined, localized, msg
from cody.cli.output import print_json, row, say, style, warn

COLOURS: dict[Tone, str | None] = {
    "plain": None,
    "good": "green",
    "busy": "cyan",
    "attention": "yellow",
    "bad": "red",
}


def open_client() -> Client:
    return Client(on_notice=warn)


def show_run(client: Client, run: RunView, as_json: bool) -> None:
    if as_json:
        return print_json(run.as_json())
    title = style(run.headline, fg=COLOURS[run.tone], bold=True)
    say(msg(f"labels.{run.kind}"), f" {run.run_id}: ", title)
    rows, first = run.rows, len(verdict_rows(run.record))
    show_rows([*rows[:first], Row(msg("labels.task"), run.title), *rows[first:]])
    return show_ending(client, run.next)


def show_rows(rows: Iterable[Row]) -> None:
    for label, text, tone in rows:
        for at, line in enumerate(localized(text).split("\n")):
            row("" if at else label, style(line, fg=COLOURS[tone]) if COLOURS[tone] else line)


def show_ending(client: Client, next_step: str | None) -> None:
    """The rows that end every result: the balance, and what to do next."""
    with contextlib.suppress(CodyError):  # a config that broke meanwhile must not hide a result
        credit = client.balance()
        floor = msg("cli.floor", floor=brief_usd(from_dollars(credit.floor_usd)))
        notes = joined(", ", [floor, msg("cli.estimated") if credit.estimated else ""])
        row(msg("labels.balance"), usd(from_dollars(credit.balance_usd)), "  (", notes, ")")
    if next_step:
        row(msg("labels.next"), next_step)


def show_findings(findings: list[Finding], notes: list[str], label: str = "refused") -> None:
    lines = [one_line(localized(finding.describe()), 400) for finding in findings]
    show_rows([Row(msg(f"labels.{label}"), "\n".join(lines))] if lines else [])
    show_rows(Row(msg("labels.note"), note) for note in notes)
