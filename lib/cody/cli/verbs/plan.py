from __future__ import annotations

from typing import Any

import click

from cody.app.client.queue import PlanView
from cody.base.core.money import brief_usd, fine_usd, from_dollars
from cody.base.core.text import one_line, shell_path
from cody.base.messages import msg
from cody.cli.options import budget, given_text, json_option
from cody.cli.output import print_json, say, style, table
from cody.cli.results import open_client, show_ending, show_run
from cody.cli.verbs.queue import show_added
from cody.cli.working import task_option, watching


@click.command("plan")
@click.argument("text", required=False)
@click.option("--prompt-file", metavar="F", help="Read the task from a file, or `-` for stdin.")
@click.option("--add", is_flag=True, help="Queue the tasks as they are.")
@task_option("tier")
@click.option("--budget", type=budget, metavar="USD", help="The most that planning may spend.")
@click.option("--test", metavar="CMD", help="The test command of the tasks, with --add.")
@json_option
def command(text: str | None, prompt_file: str | None, as_json: bool, **options: Any) -> int:
    """Have a read-only worker split a large task into a checklist that you can edit and queue."""
    task = given_text(text, prompt_file, "task")
    with open_client() as client:
        with watching() as watched:
            plan = client.plan(task, **{**options, **watched})
        if as_json:
            print_json(plan.as_json())
        elif plan.file:
            _show(plan, options["add"])
            adding = f"cody queue add --file {shell_path(plan.file)}"
            show_ending(client, "cody queue run" if options["add"] else adding)
        else:
            show_run(client, plan.run, as_json=False)
    return plan.run.exit_code


def _show(plan: PlanView, added: bool) -> None:
    rows = [
        [it.name or "", it.tier, ",".join(it.after), one_line(it.title, 70)] for it in plan.tasks
    ]
    table([msg(f"cli.column_{name}") for name in ("name", "tier", "after", "task")], rows)
    budgets = brief_usd(from_dollars(plan.budget_usd))
    say(style(msg("queue.list_total", n=len(rows), budget=budgets), bold=True))
    say(msg("queue.planned", cost=fine_usd(from_dollars(plan.run.cost_usd)), file=plan.file))
    if added:
        show_added(plan.run_ids, len(rows) - len(plan.run_ids))
