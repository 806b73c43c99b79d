from __future__ import annotations

import click

from cody.base.messages import msg
from cody.cli.options import complete_run_id, json_option
from cody.cli.output import print_json, say
from cody.cli.results import open_client


@click.command("discard")
@click.argument("run_id", metavar="ID", shell_complete=complete_run_id)
@click.option("--lesson", metavar="TEXT", help="Keep the reason, for this project's later workers.")
@json_option
def command(run_id: str, lesson: str | None, as_json: bool) -> None:
    """Delete a run's copy, patch and conversation. Its cost stays on record."""
    with open_client() as client:
        run = client.discard(run_id, lesson=lesson)
    if as_json:
        print_json({"ok": True, **run.as_json()})
    else:
        say(msg("patches.discarded", run=run.run_id))
