from __future__ import annotations

import time

import click

from cody.base.core.money import dollars, fine_usd
from cody.base.core.text import one_line
from cody.base.messages import localized
from cody.cli.options import json_option, run_argument
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client
from cody.runs.log import STEP_LIMIT, Step


@click.command("log")
@run_argument
@click.option("--follow", "-f", is_flag=True, help="Keep printing until the run ends.")
@json_option
def command(run_id: str, follow: bool, as_json: bool) -> None:
    """Show what a run did, step by step."""
    steps: list[Step] = []
    with open_client() as client:
        run = client.wait(run_id, None if follow else 0, steps.append if as_json else _print)
    if as_json:
        rows = [
            {"at": it.at, "kind": it.kind, "text": it.text, "cost_usd": dollars(it.cost)}
            for it in steps
        ]
        print_json({"run_id": run.run_id, "status": run.status, "steps": rows})


def _print(step: Step) -> None:
    moment = time.strftime("%H:%M:%S", time.localtime(step.at))
    figures = f"{moment} {fine_usd(step.cost):>8}  {step.kind:<6}"
    say(style(figures, dim=True), one_line(localized(step.text), STEP_LIMIT))
