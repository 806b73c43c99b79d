from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.results import show_run
from cody.runs.control import cancel
from cody.runs.recovery import open_services


@click.command("cancel")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Stop a run and all its processes. The patch so far is kept."""
    with open_services() as services:
        show_run(services, cancel(services, services.runs.find(run_id)), as_json)
