from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("diff")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Show a run's patch, for reading: secrets are masked."""
    with open_client() as client:
        patch = client.diff(run_id)
    if as_json:
        print_json(patch.as_json())
        return
    for line in patch.diff.split("\n")[:-1]:
        say(style(line, fg=_COLOURS.get(line[:1])))
