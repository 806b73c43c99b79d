from __future__ import annotations

import click

from cody.cli.options import given_text
from cody.cli.ordering import place, supervising_options
from cody.runs.orders import FollowUp
from cody.runs.recovery import open_services


@click.command("answer")
@click.argument("run_id", metavar="ID")
@click.argument("text", required=False)
@click.option("--file", metavar="F", help="Read the answer from a file, or `-` for stdin.")
@supervising_options
def command(
    run_id: str,
    text: str | None,
    file: str | None,
    emergency: bool,
    detached: bool,
    wait: float | None,
    caller: str,
    as_json: bool,
) -> int:
    """Answer a run's questions, and let it go on with what is left of its budget."""
    text = given_text(text, file, "answer")
    with open_services() as services:
        run = services.runs.find(run_id)
        order = FollowUp(
            verb="answer", run_id=run.id, leg=run.leg, text=text, emergency=emergency, caller=caller
        )
        return place(services, order, detached, wait, as_json)
