from __future__ import annotations

import click

from cody.cli.options import budget, json_option, run_argument
from cody.cli.results import open_client
from cody.cli.working import show_outcome, watching


@click.command("review")
@run_argument
@click.option("--budget", type=budget, metavar="USD", help="Add this much to the run's budget.")
@click.option(
    "--worker", metavar="claude|codex", help="The program that reviews, if not the run's."
)
@json_option
def command(run_id: str, budget: float | None, worker: str | None, as_json: bool) -> int:
    """Have an independent reviewer judge a finished patch."""
    with open_client() as client:
        with watching() as watched:
            run = client.review(run_id, budget=budget, worker=worker, **watched)
        return show_outcome(client, run, as_json)
