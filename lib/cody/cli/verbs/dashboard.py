"""`cody dashboard`."""

from __future__ import annotations

import webbrowser

import click

from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.cli.results import open_client


@click.command()
@click.option("--out", metavar="F", help="The page to write, if not `dashboard.path`.")
@click.option(
    "--language",
    type=click.Choice(["en", "ko"], case_sensitive=False),
    help="If not the config's.",
)
@click.option("--no-open", is_flag=True, help="Only write the files.")
@json_option
def command(out: str | None, language: str | None, no_open: bool, as_json: bool) -> None:
    """Write one HTML page of spending and runs, and open it."""
    with open_client() as client:
        page, status = client.dashboard(out, language)
    if as_json:
        print_json({"ok": True, "html": str(page), "json": str(status)})
    else:
        say(msg("cli.wrote_dashboard", page=page, status=status.name))
    if not no_open:
        webbrowser.open(page.as_uri())
