from __future__ import annotations

import os

import click

from cody.base.messages import msg
from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("diff")
@run_argument
@click.option("--since-review", is_flag=True, help="Only what has changed since you last read it.")
@json_option
def command(run_id: str, since_review: bool, as_json: bool) -> None:
    """Show a run's patch, for reading: secrets are masked."""
    with open_client() as client:
        patch = client.diff(run_id, since_review=since_review)
        if not as_json and "CLAUDECODE" not in os.environ:  # where the reader is the model
            client.note_read(patch.run_id, patch_hash=patch.patch_hash)
    if as_json:
        print_json(patch.as_json())
        return
    if since_review and not patch.since:
        say(style(msg("cli.whole_patch"), dim=True), err=True)
    for line in patch.diff.split("\n")[:-1]:
        say(style(line, fg=_COLOURS.get(line[:1])))
