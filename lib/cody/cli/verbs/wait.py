from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument, seconds
from cody.cli.results import open_client
from cody.cli.working import (
    progress,
    show_outcome,
)


@click.command("wait")
@run_argument
@click.option("--timeout", type=seconds, metavar="S", help="Exit 4 if it still runs after this.")
@json_option
def command(run_id: str, timeout: float | None, as_json: bool) -> int:
    """Wait for a run, and exit as `run` would have."""
    with open_client() as client:
        with progress() as on_step:
            run = client.wait(run_id, timeout, on_step)
        return show_outcome(client, run, as_json)
