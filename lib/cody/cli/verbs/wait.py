from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument, seconds
from cody.cli.ordering import wait_and_show
from cody.runs.recovery import open_services


@click.command("wait")
@run_argument
@click.option("--timeout", type=seconds, metavar="S", help="Exit 4 if it still runs after this.")
@json_option
def command(run_id: str, timeout: float | None, as_json: bool) -> int:
    """Wait for a run, and exit as `run` would have."""
    with open_services() as services:
        return wait_and_show(services, services.runs.find(run_id).id, timeout, as_json)
