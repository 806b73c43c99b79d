from __future__ import annotations

import click

from cody.base.core.errors import Refused
from cody.cli.options import json_option, run_argument
from cody.cli.results import open_client, show_run


@click.command("prepare")
@run_argument
@click.option(
    "--patch",
    "patch_hash",
    required=True,
    metavar="HASH",
    help="The start of the patch's hash, as the run's result shows it.",
)
@click.option("--setup", metavar="CMD", help="A setup command in place of the run's.")
@json_option
def command(run_id: str, patch_hash: str, setup: str | None, as_json: bool) -> int:
    """Run `setup`, with the network, on a patch that you have read, and test it again."""
    with open_client() as client:
        run = client.prepare(run_id, patch_hash=patch_hash, setup=setup)
        show_run(client, run, as_json)
    return Refused.exit_code if run.exit_code == Refused.exit_code else 0
