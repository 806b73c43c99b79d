from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.results import open_client, show_run


@click.command("show")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Show a run's result."""
    with open_client() as client:
        show_run(client, client.show(run_id), as_json)
