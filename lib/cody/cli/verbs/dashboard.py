"""`cody dashboard`."""

from __future__ import annotations

import os
import webbrowser
from pathlib import Path

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.runs.recovery import open_services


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
    from cody.report.dashboard.page import default_page, write_dashboard

    with open_services() as services:
        page = Path(os.path.expanduser(out)).absolute() if out else default_page(services.config)
        status = write_dashboard(services, page, language)
    if as_json:
        print_json({"ok": True, "html": str(page), "json": str(status)})
    else:
        say(f"Wrote {page}, and {status.name} beside it.")
    if not no_open:
        webbrowser.open(page.as_uri())
