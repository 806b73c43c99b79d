from __future__ import annotations

import os
from typing import Any

import click

from cody.cli.options import budget, given_text, time_limit
from cody.cli.ordering import place, supervising_options
from cody.config.work import DEFAULT_TIERS, EFFORTS
from cody.runs.orders import Task
from cody.runs.recovery import open_services


@click.command("run")
@click.argument("task", required=False)
@click.option("--prompt-file", metavar="F", help="Read the task from a file, or `-` for stdin.")
@click.option(
    "--tier",
    type=click.Choice(list(DEFAULT_TIERS), case_sensitive=False),
    metavar="L1..L5",
    help="Model, effort and budget in one. L2 by default.",
)
@click.option("--repo", default=".", metavar="D", help="A folder of the repository to work on.")
@click.option("--project", metavar="P", help="Its name for rule files and reports.")
@click.option("--test", metavar="CMD", help="The test command, run from the copy's root.")
@click.option("--role", "roles", multiple=True, metavar="R", help="A role; repeat for several.")
@click.option("--budget", type=budget, metavar="USD", help="The most that the run may spend.")
@click.option("--model", metavar="M", help="A model in place of the tier's.")
@click.option(
    "--effort", type=click.Choice(EFFORTS, case_sensitive=False), help="In place of the tier's."
)
@click.option("--timeout", type=time_limit, metavar="S", help="The worker's time limit.")
@supervising_options
def command(
    task: str | None,
    prompt_file: str | None,
    repo: str,
    detached: bool,
    wait: float | None,
    as_json: bool,
    **terms: Any,
) -> int:
    """Hand a task to a worker, on a copy of the repository."""
    text = given_text(task, prompt_file, "task")
    order = Task(text=text, repo=os.path.abspath(os.path.expanduser(repo)), **terms)
    with open_services() as services:
        return place(services, order, detached, wait, as_json)
