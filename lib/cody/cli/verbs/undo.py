from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say
from cody.core.text import count
from cody.landing.apply import undo_run
from cody.report import result
from cody.runs.recovery import open_services


@click.command("undo")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Take an applied patch back, byte for byte. Later edits are never overwritten."""
    with open_services() as services:
        run = undo_run(services, services.runs.find(run_id, with_patch=True))
    if as_json:
        return print_json({"ok": True, **result.as_json(run)})
    stays = f" Commit {run.commit[:12]} stays in your history." if run.commit else ""
    return say(f"Run {run.id} is undone: {count(len(run.files), 'file')} restored.{stays}")
