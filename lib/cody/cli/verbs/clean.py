from __future__ import annotations

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.core.files import size_label
from cody.core.text import count
from cody.runs import clean
from cody.runs.recovery import open_services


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
    with open_services() as services:
        old = clean.old_runs(services, days)
        old = clean.remove(services, old) if yes else old
    total = sum(each.size for each in old)
    if as_json:
        print_json({"deleted": yes, "bytes": total, "runs": [*map(_as_json, old)]})
        return
    for each in old:
        size = f"{size_label(each.size)} (conversations {size_label(each.conversations)})"
        say(f"{each.run.id}  {each.run.status:<15}  {size}  {each.run.title}")
    found = f"{count(len(old), 'run')}, {size_label(total)}"
    if yes:
        say(f"Deleted {found}.")
    elif old:
        say(f"{found}. Pass --yes to delete them; they cannot be applied or undone after that.")
    else:
        say("No run is that old.")


def _as_json(old: clean.OldRun) -> dict[str, object]:
    return {
        "run_id": old.run.id,
        "status": old.run.status,
        "path": str(old.folder.path),
        "bytes": old.size,
        "conversation_bytes": old.conversations,
    }
