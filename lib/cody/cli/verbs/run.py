from __future__ import annotations

from typing import Any

import click

from cody.app.client.facade import Client
from cody.cli.options import given_text
from cody.cli.working import (
    supervising_options,
    task_options,
    work_and_show,
)


@click.command("run")
@click.argument("task", required=False)
@click.option("--prompt-file", metavar="F", help="Read the task from a file, or `-` for stdin.")
@task_options
@supervising_options
def command(task: str | None, prompt_file: str | None, **options: Any) -> int:
    """Hand a task to a worker, on a copy of the repository."""
    return work_and_show(Client.run, given_text(task, prompt_file, "task"), **options)
