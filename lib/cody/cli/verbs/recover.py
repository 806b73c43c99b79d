from __future__ import annotations

import click

from cody.cli.options import amount, json_option
from cody.cli.output import print_json, say
from cody.core.errors import CodyError
from cody.core.money import fine_usd
from cody.credit.spending import correct
from cody.report import result
from cody.runs.recovery import open_services
from cody.services import Services


@click.command("recover")
@click.argument("run_id", metavar="[ID]", required=False)
@click.option("--scan", is_flag=True, help="List the runs whose cost is partly an estimate.")
@click.option(
    "--actual", type=amount, metavar="USD", help="The run's whole cost, from the Console."
)
@click.option("--conservative", is_flag=True, help="Charge all that was held for it.")
@json_option
def command(
    run_id: str | None, scan: bool, actual: int | None, conservative: bool, as_json: bool
) -> None:
    """Correct the cost of a run whose requests did not all finish."""
    if scan + (actual is not None) + conservative != 1 or scan == bool(run_id):
        raise CodyError("Pass --scan alone, or a run's id with --actual USD or --conservative.")
    with open_services() as services:
        if not run_id:
            return _scan(services, as_json)
        before = services.runs.find(run_id)
        correct(services.ledger, before.id, before.model, actual)
        run = services.runs.find(before.id)
    if as_json:
        return print_json(result.as_json(run))
    return say(f"Run {run.id} now costs {fine_usd(run.cost)}; it was {fine_usd(before.cost)}.")


def _scan(services: Services, as_json: bool) -> None:
    estimated = [
        run for run in services.runs.newest() if run.estimated_cost and run.status != "running"
    ]
    if as_json:
        return print_json({"runs": [result.as_json(run) for run in estimated]})
    for run in estimated:
        share = f"{fine_usd(run.estimated_cost)} of {fine_usd(run.cost)} is an estimate"
        say(f"{run.id}  {run.status}  {share}  {run.title}")
    if not estimated:
        return say("No run's cost is an estimate.")
    return say("Correct one with `cody recover ID --actual USD`.")
