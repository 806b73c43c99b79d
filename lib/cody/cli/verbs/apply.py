from __future__ import annotations

from typing import Any

import click

from cody.app.client.facade import Client
from cody.app.client.patches import AppliedView
from cody.app.report.result import commit_lines, file_lines
from cody.app.report.views import Row
from cody.base.messages import msg
from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client, show_ending, show_findings, show_rows
from cody.cli.working import test_changes_option
from cody.landing.apply import CheckRefuses


@click.command("apply")
@run_argument
@click.option("--reviewed", is_flag=True, help="You have read the patch. L4 and L5 need this.")
@click.option(
    "--force-check",
    metavar="REASON",
    help="Pass findings of state and content. The reason is recorded.",
)
@click.option("--commit", is_flag=True, help="Commit your edits to its files, then the patch.")
@click.option(
    "--only", multiple=True, metavar="PATH", help="Just this file or folder; repeat for several."
)
@click.option("--branch", metavar="NAME", help="Write a new branch instead of your files.")
@click.option("--accept-old-failures", is_flag=True, help="Pass tests that fail without it too.")
@test_changes_option
@json_option
def command(run_id: str, as_json: bool, **options: Any) -> None:
    """Check a patch, and write it into your files."""
    with open_client() as client:
        try:
            run = client.apply(run_id, **options)
        except CheckRefuses as refusal:
            if not as_json:
                show_findings(refusal.checked.findings, refusal.checked.notes)
            raise
        if as_json:
            print_json({"ok": True, **run.as_json()})
        elif run.files:
            _show_applied(client, run)
        else:
            say(msg("patches.nothing_to_apply", run=run.run_id))


def _show_applied(client: Client, run: AppliedView) -> None:
    applied = msg("patches.applied", root=run.root)
    if run.branch:
        applied = msg("branch.written", name=run.branch)
    say(msg("labels.run"), f" {run.run_id}: ", style(applied, fg="green", bold=True))
    show_rows([Row(msg("labels.files"), file_lines(run.written))])
    show_findings(run.findings, run.notes, "forced")
    if run.commits_made:
        show_rows([Row(msg("labels.commit"), commit_lines(run.commits_made))])
    show_ending(client, None)
    show_rows([Row(msg("labels.next"), run.next or "")])
