from __future__ import annotations

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client, show_rows


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the balance, the route, the pace, and the next thing to do."""
    with open_client() as client:
        client.follow_pulls()
        status = client.status()
    if as_json:
        print_json(status.as_json())
    else:
        say(style(status.headline, bold=True))
        show_rows(status.rows)
