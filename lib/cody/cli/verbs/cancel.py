from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.results import open_client, show_run


@click.command("cancel")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Stop a run and all its processes. The patch so far is kept."""
    with open_client() as client:
        show_run(client, client.cancel(run_id), as_json)
