"""What `run`, `answer` and `revise` share: working in the foreground, or detached."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import click

from cody.cli.options import json_option, seconds
from cody.cli.output import print_json, say
from cody.cli.results import progress, show_run
from cody.report import result
from cody.runs.control import wait_for
from cody.runs.detached import detach, signals_cancel
from cody.runs.leg import Watcher
from cody.runs.orders import FollowUp, Task
from cody.services import Services
from cody.store.records import Run

F = TypeVar("F", bound=Callable[..., Any])

emergency_option = click.option(
    "--emergency", is_flag=True, help="Spend down to the emergency floor."
)
caller_option = click.option("--caller", default="", metavar="NAME", help="A label for reports.")


def supervising_options(command: F) -> F:
    options = (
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
    )
    for option in reversed(options):
        command = option(command)
    return command


def place(
    services: Services, order: Task | FollowUp, detached: bool, wait: float | None, as_json: bool
) -> int:
    if not detached and wait is None:
        return show_outcome(services, _in_foreground(services, order), as_json)
    run_id = detach(services.config, order)
    if wait is None:
        show_run(services, services.runs.find(run_id), as_json)
        return 0
    return wait_and_show(services, run_id, wait, as_json)


def wait_and_show(services: Services, run_id: str, timeout: float | None, as_json: bool) -> int:
    with progress() as on_step:
        run = wait_for(services, run_id, timeout, on_step)
    return show_outcome(services, run, as_json)


def show_outcome(services: Services, run: Run, as_json: bool) -> int:
    """An ask that was resumed ends as an ask does: with its text alone."""
    if run.kind != "ask" or not (as_json or run.finished):
        return show_run(services, run, as_json)
    if as_json:
        from cody.asking.ask import result_of

        print_json({**result.as_json(run), **result_of(services, run).model_dump()})
    else:
        say(run.summary)
    return result.exit_code(run)


@contextlib.contextmanager
def watching() -> Iterator[Watcher]:
    """For work in the foreground: its progress is shown, and Ctrl-C cancels it."""
    with progress() as on_step:
        watcher = Watcher(on_step=on_step)
        with signals_cancel(watcher):
            yield watcher


def _in_foreground(services: Services, order: Task | FollowUp) -> Run:
    from cody.runs.life import carry_out

    with watching() as watcher:
        return carry_out(services, order, watcher)
