from __future__ import annotations

import contextlib
from typing import Any

import click

from cody.app.client.work import Watching
from cody.base.core.errors import Refused
from cody.cli.options import budget, json_option, run_argument
from cody.cli.results import open_client, show_run
from cody.cli.working import new_test_option, watching


@click.command("rebase")
@run_argument
@new_test_option
@click.option("--resolve", is_flag=True, help="Have its worker mend a conflict or failing tests.")
@click.option(
    "--budget", type=budget, metavar="USD", help="The most that --resolve may spend; 2 by default."
)
@json_option
def command(run_id: str, as_json: bool, **options: Any) -> int:
    """Merge a patch onto your files as they are now, and test it again. Free without --resolve."""
    following = watching() if options["resolve"] else contextlib.nullcontext(Watching())
    with open_client() as client:
        with following as watched:
            run = client.rebase(run_id, **options, **watched)
        show_run(client, run, as_json)
    return Refused.exit_code if run.record.refutations else 0
