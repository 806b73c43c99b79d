from __future__ import annotations

from typing import Any

import click

from cody.cli.options import budget, given_text
from cody.cli.ordering import place, supervising_options
from cody.runs.orders import FollowUp
from cody.runs.recovery import open_services


@click.command("revise")
@click.argument("run_id", metavar="ID")
@click.argument("text", required=False)
@click.option("--file", metavar="F", help="Read the feedback from a file, or `-` for stdin.")
@click.option("--budget", type=budget, metavar="USD", help="Add this much to the run's budget.")
@supervising_options
def command(
    run_id: str,
    text: str | None,
    file: str | None,
    detached: bool,
    wait: float | None,
    as_json: bool,
    **terms: Any,
) -> int:
    """Send feedback to a run that has finished or stopped."""
    text = given_text(text, file, "feedback")
    with open_services() as services:
        run = services.runs.find(run_id, with_patch=True)
        order = FollowUp(verb="revise", run_id=run.id, leg=run.leg, text=text, **terms)
        return place(services, order, detached, wait, as_json)
