from __future__ import annotations

from typing import Any

import click

from cody.app.client.facade import Client
from cody.cli.options import complete_run_id, given_text
from cody.cli.working import (
    supervising_options,
    work_and_show,
)


@click.command("answer")
@click.argument("run_id", metavar="ID", shell_complete=complete_run_id)
@click.argument("text", required=False)
@click.option("--file", metavar="F", help="Read the answer from a file, or `-` for stdin.")
@supervising_options
def command(run_id: str, text: str | None, file: str | None, **options: Any) -> int:
    """Answer a run's questions, and let it go on with what is left of its budget."""
    return work_and_show(Client.answer, run_id, given_text(text, file, "answer"), **options)
