from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say, style
from cody.cli.results import show_findings
from cody.core.errors import Refused
from cody.landing.apply import check_run
from cody.runs.recovery import open_services


@click.command("check")
@run_argument
@click.option("--reviewed", is_flag=True, help="Judge it as if you had read the patch.")
@json_option
def command(run_id: str, reviewed: bool, as_json: bool) -> int:
    """Say what stands between a patch and `apply`, and change nothing."""
    with open_services() as services:
        run = services.runs.find(run_id, with_patch=True)
        checked = check_run(services, run, reviewed=reviewed)
    if as_json:
        print_json({"run_id": run.id, **checked.as_json()})
    else:
        verdict, colour = ("is refused", "red") if checked.findings else ("passes", "green")
        say(f"Run {run.id}: the patch ", style(verdict, fg=colour, bold=True))
        show_findings(checked)
    return Refused.exit_code if checked.findings else 0
