from __future__ import annotations

import click

from cody.app.report.result import question_lines
from cody.app.report.views import Row
from cody.base.core import clock
from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, row, say, style
from cody.cli.results import open_client, show_rows


@click.command("questions")
@json_option
def command(as_json: bool) -> None:
    """List the open questions of all runs."""
    with open_client() as client:
        waiting = client.questions()
    if as_json:
        print_json({"runs": [run.as_json() for run in waiting]})
        return
    for run in waiting:
        hours = ((run.answer_by or 0) - clock.now()) / clock.HOUR
        say(style(run.run_id, bold=True), f"  {run.title}  ", msg("cli.hours_left", hours=hours))
        show_rows([Row(msg("labels.asks"), question_lines(run.questions))])
        row(msg("labels.next"), run.next or "")
    if not waiting:
        say(msg("cli.no_questions"))
