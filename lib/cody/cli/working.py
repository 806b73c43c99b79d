"""What the verbs that spend share: their options, and following the work to its result."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import click

from cody.app.client.facade import Client
from cody.app.client.supervising import signals_cancel
from cody.app.client.work import Watching
from cody.app.report.run_view import RunView
from cody.base.config.work import DEFAULT_TIERS, EFFORTS
from cody.base.core.money import fine_usd
from cody.base.core.text import one_line, printable
from cody.base.messages import localized, msg
from cody.base.store.options import Flag
from cody.cli.options import budget, complete_run_id, json_option, seconds, time_limit
from cody.cli.output import print_json, say
from cody.cli.results import open_client, show_run
from cody.runs.log import Step
from cody.runs.orders import Task

F = TypeVar("F", bound=Callable[..., Any])


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


emergency_option = click.option(
    "--emergency", is_flag=True, help="Spend down to the emergency floor."
)
caller_option = click.option("--caller", default="", metavar="NAME", help="A label for reports.")
new_test_option = click.option(
    "--test", metavar="CMD", help="A test command in place of the run's."
)
test_changes_option = click.option(
    "--accept-test-changes", is_flag=True, help="You agree with the changed expectations."
)


_TYPES: dict[str, dict[str, Any]] = {
    "budget": {"type": budget},
    "timeout": {"type": time_limit},
    "tier": {"type": click.Choice(list(DEFAULT_TIERS), case_sensitive=False)},
    "effort": {"type": click.Choice(EFFORTS, case_sensitive=False), "metavar": None},
    "on": {"shell_complete": complete_run_id},
}


def task_option(name: str) -> Callable[[F], F]:
    """The option for one field of a task, as that field declares it."""
    field = Task.model_fields[name]
    (flag,) = (it for it in field.metadata if isinstance(it, Flag))
    settings = {"metavar": flag.metavar, "multiple": field.default == [], **_TYPES.get(name, {})}
    if not flag.metavar:
        settings = {"is_flag": True, "default": field.default}
    return click.option(flag.name, name, help=flag.help, **settings)


def task_options(command: F) -> F:
    """The terms of a task, for `run` and for the queue."""
    for name, field in reversed(Task.model_fields.items()):
        if any(isinstance(it, Flag) for it in field.metadata):
            command = task_option(name)(command)
    return command


def supervising_options(command: F) -> F:
    return together(
        emergency_option,
        click.option("--detach", "detached", is_flag=True, help="Return once the run has begun."),
        click.option(
            "--wait",
            type=seconds,
            metavar="S",
            help="Detach, but wait this long for the result. Exits 4 if the run goes on.",
        ),
        caller_option,
        json_option,
    )(command)


def work_and_show(
    method: Callable[..., RunView],
    *arguments: str,
    detached: bool,
    wait: float | None,
    as_json: bool,
    **terms: Any,
) -> int:
    """Call one of the client's methods that spend, show its result, and return the exit code."""
    with open_client() as client:
        if detached and wait is None:
            show_run(client, method(client, *arguments, wait=False, **terms), as_json)
            return 0
        if wait is None:
            with watching() as watched:
                run = method(client, *arguments, **watched, **terms)
        else:
            with progress() as on_step:
                run = method(client, *arguments, wait=wait, on_step=on_step, **terms)
        return show_outcome(client, run, as_json)


def show_outcome(client: Client, run: RunView, as_json: bool) -> int:
    """Show a result. An ask that was resumed ends as an ask does, with its text alone."""
    if run.kind != "ask" or not (as_json or run.status == "no_changes"):
        show_run(client, run, as_json)
    elif as_json:
        print_json({**run.as_json(), **client.ask_result(run.run_id).model_dump()})
    else:
        say(run.summary)
    return run.exit_code


@contextlib.contextmanager
def watching() -> Iterator[Watching]:
    """For work in the foreground: its progress is shown, and Ctrl-C cancels it."""
    with progress() as on_step, signals_cancel() as interrupted:
        yield {"on_step": on_step, "interrupted": interrupted}


@contextlib.contextmanager
def progress() -> Iterator[Callable[[Step], None]]:
    """On a terminal, one line that keeps moving: step, cost so far, time and tool."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner, latest, steps, started = (
        Spinner("dots"),
        Step(0, "", msg("cli.starting"), 0),
        0,
        time.time(),
    )

    def take(step: Step) -> None:
        nonlocal latest, steps, started
        if step.kind != "output":
            latest, steps, started = step, steps + (step.kind == "tool"), min(started, step.at)

    def line() -> Spinner:
        minutes, seconds = divmod(int(time.time() - started), 60)
        figures = (
            localized(msg("cli.step", n=steps))
            + f" · {fine_usd(latest.cost)} · {minutes}:{seconds:02} · "
        )
        spinner.update(text=Text(figures + printable(one_line(localized(latest.text), 60))))
        return spinner

    with Live(get_renderable=line, console=Console(stderr=True), transient=True):
        yield take
