from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say
from cody.cli.results import show_applied, show_findings
from cody.landing.apply import CheckRefuses, apply_run
from cody.report import result
from cody.runs.recovery import open_services


@click.command("apply")
@run_argument
@click.option("--reviewed", is_flag=True, help="You have read the patch. L4 and L5 need this.")
@click.option(
    "--force-check",
    "force",
    metavar="REASON",
    help="Pass findings of state and content. The reason is recorded.",
)
@click.option("--commit", is_flag=True, help="Commit your edits to its files, then the patch.")
@json_option
def command(run_id: str, reviewed: bool, force: str | None, commit: bool, as_json: bool) -> None:
    """Check a patch, and write it into your files."""
    with open_services() as services:
        run = services.runs.find(run_id, with_patch=True)
        try:
            run, checked = apply_run(services, run, reviewed=reviewed, force=force, commit=commit)
        except CheckRefuses as refusal:
            if not as_json:
                show_findings(refusal.checked)
            raise
        if as_json:
            print_json({"ok": True, **result.as_json(run), "notes": checked.notes})
        elif run.files:
            show_applied(services, run, checked)
        else:
            say(f"Run {run.id} changed nothing, so there is nothing to apply.")
