from __future__ import annotations

from typing import Any

import click

from cody.app.client.facade import Client
from cody.app.client.patches import LandingView
from cody.app.report.result import commit_lines, file_lines
from cody.app.report.views import Row
from cody.base.core.errors import CodyError
from cody.base.core.text import one_line
from cody.base.messages import localized, msg
from cody.cli.options import json_option
from cody.cli.output import print_json, row, say, style
from cody.cli.results import COLOURS, open_client, show_rows
from cody.cli.working import test_changes_option


@click.command("land")
@click.argument("run_ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--all", "everything", is_flag=True, help="All of this project's that pass their check."
)
@click.option("--proven", is_flag=True, help="Only those whose verdict is `proven`.")
@click.option("--dry-run", is_flag=True, help="Merge and test, and write nothing.")
@click.option("--commit", is_flag=True, help="Commit your edits to their files, then the patches.")
@click.option("--branch", metavar="NAME", help="Write a new branch instead of your files.")
@click.option("--reviewed", is_flag=True, help="You have read the patches. L4 and L5 need this.")
@click.option("--accept-old-failures", is_flag=True, help="Pass tests that fail without them too.")
@test_changes_option
@json_option
def command(run_ids: tuple[str, ...], everything: bool, as_json: bool, **options: Any) -> int:
    """Merge patches onto your files, test them together, and write those that pass."""
    if (everything or options["proven"]) == bool(run_ids):
        raise CodyError(msg("land.name_runs"), wrong_call=True)
    with open_client() as client:
        if not as_json:
            options["on_progress"] = _show_progress
        landing = client.land(run_ids or None, **options)
        if as_json:
            print_json({"ok": not landing.exit_code, **landing.as_json()})
        else:
            _show(client, landing)
    return landing.exit_code


def _show_progress(text: str) -> None:
    say(style(one_line(localized(text), 120), dim=True), err=True)


def _show(client: Client, landing: LandingView) -> None:
    def named(run_id: str) -> str:
        return f"{run_id}  {one_line(client.show(run_id).title, 60)}"

    say(style(landing.headline, fg=COLOURS[landing.tone], bold=True))
    if landing.landed:
        label = msg("land.label_passes" if landing.dry_run else "land.label_landed")
        show_rows([Row(label, "\n".join(map(named, landing.landed)))])
        show_rows([Row(msg("labels.files"), file_lines(landing.changes))])
    for left in landing.left:
        row(msg("land.label_left"), style(named(left.run_id), fg="yellow"))
        row("", "  ", left.message)
        row("", "  ", msg("land.fix", fix=left.fix))
    if landing.commits_made:
        show_rows([Row(msg("labels.commit"), commit_lines(landing.commits_made))])
    show_rows(Row(msg("labels.note"), note) for note in landing.notes)
    if landing.next:
        show_rows([Row(msg("labels.next"), landing.next)])
