from __future__ import annotations

import click

from cody.base.core.files import size_label
from cody.base.core.text import padded
from cody.base.messages import localized, msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.cli.results import open_client


@click.command("clean")
@click.option(
    "--older-than-days",
    "days",
    type=click.FloatRange(min=0),
    required=True,
    metavar="N",
    help="Take the runs that ended at least this long ago.",
)
@click.option("--yes", is_flag=True, help="Delete them. Without it they are only listed.")
@json_option
def command(days: float, yes: bool, as_json: bool) -> None:
    """Delete the copies and conversations of old runs. The ledger is not touched."""
    with open_client() as client:
        old = client.clean(days, delete=yes)
    if as_json:
        print_json(old.as_json())
        return
    for run in old.runs:
        size = msg("cli.size", size=size_label(run.bytes), part=size_label(run.conversation_bytes))
        status = padded(localized(msg(f"statuses.{run.status}")), 15)
        say(f"{run.run_id}  {status}  ", size, f"  {run.title}")
    found = {"n": len(old.runs), "size": size_label(old.bytes)}
    if yes:
        say(msg("cli.cleaned", **found))
    elif old.runs:
        say(msg("cli.cleanable", **found))
    else:
        say(msg("cli.nothing_old"))
