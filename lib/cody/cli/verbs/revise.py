from __future__ import annotations

from typing import Any

import click

from cody.app.client import Client
from cody.cli.options import budget, complete_run_id, given_text
from cody.cli.working import (
    new_test_option,
    supervising_options,
    work_and_show,
)


@click.command("revise")
@click.argument("run_id", metavar="ID", shell_complete=complete_run_id)
@click.argument("text", required=False)
@click.option("--file", metavar="F", help="Read the feedback from a file, or `-` for stdin.")
@click.option("--budget", type=budget, metavar="USD", help="Add this much to the run's budget.")
@new_test_option
@supervising_options
def command(run_id: str, text: str | None, file: str | None, **options: Any) -> int:
    """Send feedback to a run that has finished or stopped."""
    return work_and_show(Client.revise, run_id, given_text(text, file, "feedback"), **options)
