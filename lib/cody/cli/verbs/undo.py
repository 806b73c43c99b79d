from __future__ import annotations

import click

from cody.app.report.result import commit_lines
from cody.app.report.views import Row
from cody.base.messages import msg
from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say
from cody.cli.results import open_client, show_rows


@click.command("undo")
@run_argument
@click.option("--alone", is_flag=True, help="Only this patch, and not its whole landing.")
@json_option
def command(run_id: str, alone: bool, as_json: bool) -> None:
    """Take an apply or a landing back, byte for byte. Later edits are never overwritten."""
    with open_client() as client:
        run = client.undo(run_id, alone=alone)
    if as_json:
        return print_json({"ok": True, **run.as_json()})
    news = msg("patches.undone", run=run.run_id, n=len(run.restored))
    if run.undone[1:] or run.status != "undone":
        news = msg("land.undone", runs=", ".join(run.undone), n=len(run.restored))
    say(news)
    if run.left_in:
        say(msg("land.rest_untested"))
    if run.commits_made:
        say(msg("patches.commit_stays"))
        show_rows([Row(msg("labels.commit"), commit_lines(run.commits_made))])
    return None
