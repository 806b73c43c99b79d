from __future__ import annotations

import click

from cody.app.client.work import RECEIPT_PATIENCE
from cody.cli.options import complete_run_id, given_text, json_option, seconds
from cody.cli.output import print_json, say
from cody.cli.results import open_client


@click.command("steer")
@click.argument("run_id", metavar="ID", shell_complete=complete_run_id)
@click.argument("text", required=False)
@click.option("--file", metavar="F", help="Read the message from a file, or `-` for stdin.")
@click.option(
    "--wait",
    type=seconds,
    default=RECEIPT_PATIENCE,
    metavar="S",
    help="Wait this long (2) for the worker to take it up.",
)
@json_option
def command(run_id: str, text: str | None, file: str | None, wait: float, as_json: bool) -> None:
    """Send a message to a running worker. It arrives at the worker's next step."""
    with open_client() as client:
        sent = client.steer(run_id, given_text(text, file, "message"), wait=wait)
    if as_json:
        print_json(sent.as_json())
    else:
        say(sent.text)
