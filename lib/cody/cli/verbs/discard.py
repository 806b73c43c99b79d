from __future__ import annotations

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.landing.apply import discard_run
from cody.report import result
from cody.runs.recovery import open_services


@click.command("discard")
@click.argument("run_id", metavar="ID")
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Delete a run's copy, patch and conversation. Its cost stays on record."""
    with open_services() as services:
        run = discard_run(services, services.runs.find(run_id))
    if as_json:
        print_json({"ok": True, **result.as_json(run)})
    else:
        say(f"Run {run.id} is discarded.")
