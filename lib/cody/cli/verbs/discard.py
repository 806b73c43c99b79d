from __future__ import annotations

import click

from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.report import result
from cody.runs.landing import discard_run
from cody.runs.recovery import open_ledger


@click.command("discard")
@click.argument("run_id", metavar="ID")
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Delete a run's copy, patch and conversation. Its cost stays on record."""
    with open_ledger() as ledger:
        run = discard_run(ledger, ledger.find(run_id))
    if as_json:
        print_json({"ok": True, **result.as_json(run)})
    else:
        say(f"Run {run.id} is discarded.")
