"""`cody runs`."""

from __future__ import annotations

import math
from datetime import tzinfo

import click
from rich.cells import cell_len

from cody.cli.options import json_option
from cody.cli.output import print_json, say, style
from cody.core import clock
from cody.core.money import dollars, fine_usd
from cody.core.text import count, one_line
from cody.report import result
from cody.report.times import minute, parse_period
from cody.runs.recovery import open_services
from cody.store.records import STATUSES, Run, Status
from cody.store.runs import Selection, Total

_HEADER = ("id", "started", "status", "tier", "cost", "project", "task")
_COLOURS = {
    **dict.fromkeys(("ready", "applied"), "green"),
    **dict.fromkeys(("running", "waiting", "review_required"), "yellow"),
    **dict.fromkeys(("failed", "stopped", "orphan", "expired"), "red"),
}


@click.command()
@click.option("--project", metavar="P", help="Only this project's.")
@click.option("--caller", metavar="NAME", help="Only this caller's.")
@click.option(
    "--status",
    "statuses",
    metavar="S",
    type=click.Choice(STATUSES, case_sensitive=False),
    multiple=True,
    help=f"Only with this status; may be repeated: {', '.join(STATUSES)}.",
)
@click.option("--since", metavar="WHEN", help="Started since 2027-01-15, today, 36h, 7d...")
@click.option("--until", metavar="WHEN", help="Started until then. A day is included whole.")
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(0, 10**9),
    default=20,
    help="List the newest N (20); 0 lists all. The total always counts all.",
)
@json_option
def command(
    project: str | None,
    caller: str | None,
    statuses: tuple[Status, ...],
    since: str | None,
    until: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """List runs and asks, newest first, and total their cost."""
    with open_services() as services, services.database.transaction(writing=False):
        now, zone = clock.now(), services.config.settings.credit.zone
        start = parse_period(since, now, zone)[0] if since else 0
        end = parse_period(until, now, zone)[1] if until else math.inf
        selection = Selection(statuses, start, end, project, caller)
        runs = services.runs.selected(selection, limit or -1)
        total = Total.of(services.runs.totals(selection).values())
    if as_json:
        listed = [result.as_json(run) for run in runs]
        print_json({"runs": listed, "count": total.runs, "total_usd": dollars(total.cost)})
    elif runs:
        _table([_cells(run, zone) for run in runs])
        hidden = f"; the newest {len(runs)} are listed (--limit 0 lists all)"
        whole = f"{count(total.runs, 'run')}, {fine_usd(total.cost)} in all"
        say(style(whole, bold=True), hidden if total.runs > len(runs) else "")
    elif selection == Selection():
        say('There is no run yet. Start one with `cody run "a task"`.')
    else:
        say("No run matches.")


def _cells(run: Run, zone: tzinfo | None) -> tuple[str, ...]:
    facts = (run.id, minute(run.created_at, zone), run.status, run.tier or run.kind)
    return (*facts, fine_usd(run.cost), one_line(run.project, 20), one_line(run.title, 50))


def _table(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(cell_len, column)) for column in zip(_HEADER, *rows, strict=True)]

    def padded(cells: tuple[str, ...]) -> list[str]:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
        columns = zip(_HEADER[:-1], cells, gaps, strict=False)
        aligned = [gap + cell if name == "cost" else cell + gap for name, cell, gap in columns]
        return [*(f"{cell}  " for cell in aligned), cells[-1]]

    say(style("".join(padded(_HEADER)), dim=True))
    for cells in rows:
        run_id, started, status, *rest = padded(cells)
        say(run_id, started, style(status, fg=_COLOURS.get(status.strip())), *rest)
