from __future__ import annotations

from typing import Any

import click

from cody.base.messages import msg
from cody.cli.options import complete_run_id, json_option
from cody.cli.output import print_json, row, say
from cody.cli.results import open_client
from cody.cli.working import test_changes_option


@click.command("pr")
@click.argument("run_ids", metavar="ID...", nargs=-1, required=True, shell_complete=complete_run_id)
@click.option("--ready", is_flag=True, help="Ready for review, and no draft.")
@click.option("--reviewed", is_flag=True, help="You have read the patches. L4 and L5 need this.")
@click.option("--accept-old-failures", is_flag=True, help="Pass tests that fail without them too.")
@test_changes_option
@json_option
def command(run_ids: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Push patches as one branch, and open or update its draft pull request."""
    with open_client() as client:
        pull = client.pr(run_ids, **options)
    if as_json:
        print_json({"ok": True, **pull.as_json()})
        return
    say(pull.url)
    row(msg("forge.label_branch"), pull.branch)
    for note in pull.notes:
        row(msg("labels.note"), note)
    row(msg("labels.next"), msg("forge.next_comments", run=pull.run_ids[0]))
