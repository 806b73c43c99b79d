from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.results import show_run
from cody.core.errors import Refused
from cody.landing.apply import rebase_run
from cody.runs.recovery import open_services


@click.command("rebase")
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> int:
    """Merge a patch onto your files as they are now, and test it again. Costs nothing."""
    with open_services() as services:
        run = rebase_run(services, services.runs.find(run_id, with_patch=True))
        show_run(services, run, as_json)
    return Refused.exit_code if False in (run.tests_passed, run.gauntlet_passed) else 0
