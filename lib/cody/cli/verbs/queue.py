"""`cody queue`."""

from __future__ import annotations

import sys
from typing import Any

import click

from cody.app.client.queue import MOST_JOBS
from cody.app.client.supervising import signals_cancel
from cody.app.report.digest import run_row
from cody.app.report.views import Row
from cody.base.core.errors import CodyError
from cody.base.core.money import brief_usd, from_dollars
from cody.base.core.text import one_line
from cody.base.messages import joined, localized, msg
from cody.cli.options import budget, complete_run_id, given_text, json_option
from cody.cli.output import print_json, row, say, style, table
from cody.cli.results import open_client, show_ending, show_rows
from cody.cli.working import caller_option, task_options

_COLUMNS = ("id", "priority", "when", "tier", "budget", "project", "task")


@click.group("queue")
def command() -> None:
    """Keep a backlog of tasks, and work through it within limits."""


@command.command()
@click.argument("text", required=False)
@click.option(
    "--file",
    "--prompt-file",
    metavar="F",
    help="A task, a Markdown checklist or the JSON of `gh issue list`; `-` for stdin.",
)
@task_options
@click.option(
    "--after",
    multiple=True,
    metavar="ID",
    shell_complete=complete_run_id,
    help="Wait for this run, and build on its patch.",
)
@click.option(
    "--when",
    type=click.Choice(["now", "spare"], case_sensitive=False),
    default="now",
    help="`spare` uses only credit that would expire.",
)
@click.option(
    "--priority", type=int, default=0, metavar="N", help="Higher starts first. 0 by default."
)
@caller_option
@json_option
def add(text: str | None, file: str | None, as_json: bool, **options: Any) -> None:
    """Queue a task, or the new items of a list. Nothing is spent until `cody queue run`."""
    from cody.backlog.lists import LIST_LIMIT

    is_list = text in (None, "-")
    with open_client() as client:
        given = given_text(text, file, "task", LIST_LIMIT)
        added = client.queue_add(given, is_list=is_list, **options)
        if as_json:
            return print_json({"ok": True, **added.as_json()})
        show_added(added.run_ids, added.already_added)
        return show_ending(client, "cody queue run --total USD" if added.run_ids else None)


@command.command("run")
@click.option(
    "--jobs",
    type=click.IntRange(1, MOST_JOBS),
    default=2,
    metavar="N",
    help="How many run at once (2).",
)
@click.option("--total", type=budget, metavar="USD", help="The most that all its runs may spend.")
@click.option("--per-day", is_flag=True, help="Count today's earlier tasks against --total too.")
@click.option(
    "--codex-runs",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="Start at most this many tasks that use Codex.",
)
@click.option(
    "--max-unreviewed",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help="Stop when this many patches wait for you (20); 0 for no limit.",
)
@click.option("--watch", is_flag=True, help="Keep going as tasks and room appear.")
@click.option("--detach", "detached", is_flag=True, help="Return once the runner has begun.")
@json_option
def run_(detached: bool, as_json: bool, **limits: Any) -> int:
    """Start queued tasks until a limit is reached. It never applies a patch."""
    with open_client() as client, signals_cancel() as interrupted:
        ran = client.queue_run(
            **limits,
            wait=not detached,
            interrupted=interrupted,
            on_run=lambda run: show_rows([] if as_json else [run_row(run)]),
        )
        if as_json:
            print_json(ran.as_json())
            return ran.exit_code
        if ran.digest:
            say(style(ran.digest.headline, bold=True))
        else:
            say(msg(f"queue.runner_{ran.stopped_because or 'detached'}"))
        problems = [joined(": ", pair) for pair in ran.problems.items()] + [ran.why_closed or ""]
        show_rows(Row(msg("labels.why"), text, "bad") for text in problems if text)
        show_rows(ran.digest.ending if ran.digest else [])
        show_ending(client, ran.digest.land if ran.digest else None)
    return ran.exit_code


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the queued tasks in the order in which they would start, and what each waits for."""
    with open_client() as client:
        queue = client.queue_list()
    if as_json:
        return print_json(queue.as_json())
    if not queue.tasks:
        return say(msg("queue.stopped_empty"))
    rows = [
        [
            it.run_id,
            str(it.priority),
            it.when,
            it.tier or "",
            _usd(it.budget_usd),
            one_line(it.project, 20),
            joined("  <- ", [one_line(it.title, 50), it.waits_because or ""]),
        ]
        for it in queue.tasks
    ]
    table([msg(f"cli.column_{name}") for name in _COLUMNS], rows, right={1, 4})
    total = msg("queue.list_total", n=len(rows), budget=_usd(queue.budget_usd))
    return say(
        style(total, bold=True),
        " ",
        msg("queue.runner_busy") if queue.runner else msg("queue.start_them"),
    )


@command.command()
@click.argument("run_id", metavar="ID", shell_complete=complete_run_id)
@click.option(
    "--before",
    metavar="ID",
    shell_complete=complete_run_id,
    help="Put it before this task. Without it, it goes last.",
)
@json_option
def move(run_id: str, before: str | None, as_json: bool) -> None:
    """Change a queued task's place. It takes its new neighbour's priority."""
    with open_client() as client:
        queue = client.queue_move(run_id, before=before)
    if as_json:
        print_json(queue.as_json())
    else:
        say(msg("queue.moved"))


@command.command()
@json_option
def stop(as_json: bool) -> None:
    """Have the runner start nothing more. Runs at work go on; `cody cancel` ends one."""
    with open_client() as client:
        was_running = client.queue_stop()
    if as_json:
        print_json({"ok": True, "runner": was_running})
    else:
        say(msg("queue.stopping") if was_running else msg("queue.no_runner"))


@command.command()
@json_option
def digest(as_json: bool) -> None:
    """Say what the latest batch did: patches by outcome, cost, questions, and how to land."""
    with open_client() as client:
        found = client.queue_digest()
        if found is None:
            raise CodyError(msg("queue.no_batch"), code="no_batch")
        if as_json:
            return print_json(found.as_json())
        say(style(found.headline, bold=True))
        show_rows(found.rows)
        return show_ending(client, found.land)


@command.command()
@click.option("--add", "adding", is_flag=True, help="Queue them, for spare credit.")
@json_option
def suggest(adding: bool, as_json: bool) -> None:
    """List chores from this project's failing tests and gauntlet. Costs nothing."""
    with open_client() as client:
        found = client.queue_suggest(add=adding)
    if as_json:
        return print_json(found.as_json())
    for chore in found.chores:
        say(style(chore.title, bold=True))
        row(msg("labels.check"), chore.check)
    show_rows(Row(msg("labels.note"), note) for note in found.notes)
    if not found.chores:
        return say(msg("queue.no_chores"))
    if adding:
        return show_added(found.run_ids, len(found.chores) - len(found.run_ids))
    return say(msg("queue.add_chores", n=len(found.chores)))


@command.command()
@click.option("--install", is_flag=True, help="Add the entry to your scheduler.")
@click.option("--remove", is_flag=True, help="Take it out again.")
@click.option(
    "--total", type=budget, metavar="USD", help="The most that one day's tasks may spend."
)
@json_option
def schedule(install: bool, remove: bool, total: float | None, as_json: bool) -> None:
    """Print an hourly `cody queue run` for cron, launchd or the Task Scheduler."""
    if install and total is None and sys.stdin.isatty():
        total = click.prompt(localized(msg("queue.ask_daily_total")), value_proc=budget)
    with open_client() as client:
        planned = client.queue_schedule(install=install, remove=remove, total=total)
    if as_json:
        return print_json(planned.as_json())
    if not remove:
        say(planned.entry)
    outcome = {None: "shown", True: "installed", False: "removed"}[planned.installed]
    return say(msg(f"queue.schedule_{outcome}", scheduler=planned.scheduler), err=True)


def show_added(run_ids: list[str], already: int) -> None:
    known = msg("queue.already_added", n=already)
    ids = one_line(" ".join(run_ids), 90)
    new = msg("queue.added", n=len(run_ids), ids=ids) if run_ids else msg("queue.nothing_new")
    say(joined("\n", [new, known if already else ""]))


def _usd(amount: float) -> str:
    return brief_usd(from_dollars(amount))
