from __future__ import annotations

import click

from cody.base.core.errors import Refused
from cody.base.messages import msg
from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client, show_findings, show_rows


@click.command("check")
@run_argument
@click.option("--reviewed", is_flag=True, help="Judge it as if you had read the patch.")
@json_option
def command(run_id: str, reviewed: bool, as_json: bool) -> int:
    """Say what stands between a patch and `apply`, and change nothing."""
    with open_client() as client:
        checked = client.check(run_id, reviewed=reviewed)
    if as_json:
        print_json(checked.as_json())
    else:
        verdict = msg("patches.passes") if checked.ok else msg("patches.is_refused")
        colour = "green" if checked.ok else "red"
        say(msg("labels.run"), f" {checked.run_id}: ", style(verdict, fg=colour, bold=True))
        show_rows(checked.rows)
        show_findings(checked.findings, checked.notes)
    return 0 if checked.ok else Refused.exit_code
