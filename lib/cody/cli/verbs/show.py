from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.results import show_run
from cody.runs.recovery import open_services


@click.command("show")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Show a run's result."""
    with open_services() as services:
        show_run(services, services.runs.find(run_id), as_json)
