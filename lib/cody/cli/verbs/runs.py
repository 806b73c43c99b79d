from __future__ import annotations

from typing import Any

import click

from cody.app.client.records import RunList
from cody.app.report.patch_costs import PatchCost
from cody.app.report.times import minute
from cody.base.core.money import fine_usd, from_dollars
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.base.store.records import STATUSES
from cody.cli.options import json_option
from cody.cli.output import print_json, say, style, table
from cody.cli.results import COLOURS, open_client

_COLUMNS = ("id", "verdict", "started", "status", "tier", "cost", "project", "task")


@click.command()
@click.option("--project", metavar="P", help="Only this project's.")
@click.option("--caller", metavar="NAME", help="Only this caller's.")
@click.option(
    "--status",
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
def command(as_json: bool, **wanted: Any) -> None:
    """List runs and asks, newest first, and total their cost."""
    with open_client() as client:
        client.follow_pulls()
        found = client.runs(**wanted)
    if as_json:
        print_json(found.as_json())
    elif found.runs:
        _table(found)
        total = msg("cli.runs_total", n=found.count, cost=fine_usd(from_dollars(found.total_usd)))
        hidden = msg("cli.runs_hidden", n=len(found.runs))
        say(style(total, bold=True), hidden if found.count > len(found.runs) else "")
        _patch_costs(found.patch_costs.rows)
    elif any(value for name, value in wanted.items() if name != "limit"):
        say(msg("cli.no_match"))
    else:
        say(msg("records.no_run_yet"))


def _table(found: RunList) -> None:
    header = [msg(f"cli.column_{name}") for name in _COLUMNS]
    rows = [
        [
            run.run_id,
            style(run.verdict.text, fg=COLOURS[run.verdict.tone]) if run.verdict else "",
            minute(run.created_at, found.zone),
            style(run.status_word, fg=COLOURS[run.tone]),
            run.tier or run.kind,
            fine_usd(from_dollars(run.cost_usd)),
            one_line(run.project, 20),
            one_line(run.title, 50),
        ]
        for run in found.runs
    ]
    if not any(run.verdict for run in found.runs):
        at = _COLUMNS.index("verdict")
        header, rows = header[:at] + header[at + 1 :], [row[:at] + row[at + 1 :] for row in rows]
    table(header, rows, right={header.index(msg("cli.column_cost"))})


def _patch_costs(costs: list[PatchCost]) -> None:
    if costs:
        say()
        header = [msg(f"escalation.column_{name}") for name in ("name", "applied", "each")]
        rows = [[it.name, f"{it.applied:,} / {it.tries:,}", it.per_patch] for it in costs]
        table(header, rows, right={1})
