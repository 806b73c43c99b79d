from __future__ import annotations

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, row, say, style
from cody.cli.results import rows
from cody.core import clock
from cody.report import result
from cody.runs.recovery import open_services


@click.command("questions")
@json_option
def command(as_json: bool) -> None:
    """List the open questions of all runs."""
    with open_services() as services:
        waiting = services.runs.newest("waiting")[::-1]
    if as_json:
        print_json({"runs": [result.as_json(run) for run in waiting]})
        return
    for run in waiting:
        hours = ((run.answer_by or 0) - clock.now()) / clock.HOUR
        say(style(run.id, bold=True), f"  {run.title}  ({hours:.0f} h left)")
        rows("Asks", result.question_lines(run.questions))
        row("Next", result.next_step(run) or "")
    if not waiting:
        say("No run is waiting for an answer.")
