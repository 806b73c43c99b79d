from __future__ import annotations

from typing import Any

import click

from cody.app.client.facade import Client
from cody.cli.options import budget, complete_run_id, given_text
from cody.cli.results import open_client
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
@click.option(
    "--from-pr", is_flag=True, help="Send its pull request's open comments and failing checks."
)
@click.option(
    "--from-anyone", is_flag=True, help="The same, also from people without write access."
)
@new_test_option
@supervising_options
def command(
    run_id: str,
    text: str | None,
    file: str | None,
    from_pr: bool,
    from_anyone: bool,
    **options: Any,
) -> int:
    """Send feedback to a run that has finished or stopped."""
    parts = []
    if text or file or not (from_pr or from_anyone):
        parts.append(given_text(text, file, "feedback"))
    if from_pr or from_anyone:
        with open_client() as client:
            parts.append(client.pr_feedback(run_id, from_anyone=from_anyone))
    return work_and_show(Client.revise, run_id, "\n\n".join(parts), **options)
