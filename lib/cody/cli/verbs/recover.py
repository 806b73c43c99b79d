from __future__ import annotations

import click

from cody.app.report.run_view import RunView
from cody.app.report.sharing import SilentHoldView
from cody.base.core.errors import CodyError
from cody.base.core.money import fine_usd, from_dollars
from cody.base.messages import msg
from cody.cli.options import amount, complete_run_id, json_option
from cody.cli.output import print_json, say
from cody.cli.results import open_client


@click.command("recover")
@click.argument("run_id", metavar="[ID]", shell_complete=complete_run_id, required=False)
@click.option("--scan", is_flag=True, help="List the runs whose cost is partly an estimate.")
@click.option(
    "--actual", type=amount, metavar="USD", help="The run's whole cost, from the Console."
)
@click.option("--conservative", is_flag=True, help="Charge all that was held for it.")
@json_option
def command(
    run_id: str | None, scan: bool, actual: float | None, conservative: bool, as_json: bool
) -> None:
    """Correct the cost of a run whose requests did not all finish."""
    if scan + (actual is not None) + conservative != 1 or scan == bool(run_id):
        raise CodyError(msg("cli.recover_usage"))
    with open_client() as client:
        if not run_id:
            return _scan(client.estimated_runs(), client.silent_holds(), as_json)
        if (cost := client.release(run_id, actual)) is not None:
            if as_json:
                return print_json({"ok": True, "run_id": run_id, "cost_usd": cost})
            return say(msg("shared.released", run=run_id, cost=_usd(cost)))
        before = client.show(run_id)
        run = client.recover(before.run_id, actual)
    if as_json:
        return print_json(run.as_json())
    return say(
        msg("cli.recovered", run=run.run_id, cost=_usd(run.cost_usd), before=_usd(before.cost_usd))
    )


def _scan(runs: list[RunView], holds: list[SilentHoldView], as_json: bool) -> None:
    if as_json:
        return print_json(
            {
                "runs": [run.as_json() for run in runs],
                "silent_holds": [it.as_json() for it in holds],
            }
        )
    for hold in holds:
        say(hold.warning)
    for run in runs:
        share = msg("cli.estimated_share", part=_usd(run.estimated_usd), cost=_usd(run.cost_usd))
        say(f"{run.run_id}  ", run.status_word, "  ", share, f"  {run.title}")
    if not runs:
        return say(msg("cli.no_estimates"))
    return say(msg("cli.correct_one"))


def _usd(amount: float) -> str:
    return fine_usd(from_dollars(amount))
