from __future__ import annotations

import click

from cody.cli.options import json_option, run_argument
from cody.cli.results import open_client, show_run
from cody.cli.working import (
    new_test_option,
)
from cody.core.errors import Refused


@click.command("rebase")
@run_argument
@new_test_option
@json_option
def command(run_id: str, test: str | None, as_json: bool) -> int:
    """Merge a patch onto your files as they are now, and test it again. Costs nothing."""
    with open_client() as client:
        run = client.rebase(run_id, test=test)
        show_run(client, run, as_json)
    return Refused.exit_code if run.record.fails_its_checks else 0
