"""Showing a run: its progress while it works, and its result."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from cody.checks.check import Checked
from cody.cli.output import print_json, row, say, style
from cody.core.errors import CodyError
from cody.core.money import brief_usd, fine_usd, usd
from cody.core.text import one_line, printable
from cody.report import result
from cody.runs.log import Step
from cody.services import Services
from cody.store.records import Run

_COLOURS = {0: "green", 4: "cyan", 8: "yellow"}


def show_run(services: Services, run: Run, as_json: bool) -> int:
    """Returns the exit code that goes with it."""
    code = result.exit_code(run)
    if as_json:
        print_json(result.as_json(run))
        return code
    colour = "yellow" if run.findings and not code else _COLOURS.get(code, "red")
    title = style(result.headline(run), fg=colour, bold=True)
    say(f"{run.kind.capitalize()} {run.id}: ", title)
    for label, text in [("Task", run.title), *result.rows(run)]:
        rows(label, text)
    show_balance(services)
    if step := result.next_step(run):
        row("Next", step)
    return code


def rows(label: str, text: str) -> None:
    for at, line in enumerate(text.split("\n")):
        row("" if at else label, line)


def show_balance(services: Services) -> None:
    with contextlib.suppress(CodyError):  # a config that broke meanwhile must not hide a result
        route = services.ledger.route()
        estimated = ", estimated" if route.standing["estimated"] else ""
        balance = usd(route.standing["balance"])
        row("Balance", f"{balance}  (floor {brief_usd(route.floor)}{estimated})")


def show_findings(checked: Checked, label: str = "Refused") -> None:
    if checked.findings:
        rows(label, "\n".join(one_line(it.describe(), 400) for it in checked.findings))
    for note in checked.notes:
        row("Note", note)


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

    spinner, latest, steps, started = Spinner("dots"), Step(0, "", "Starting", 0), 0, time.time()

    def take(step: Step) -> None:
        nonlocal latest, steps, started
        latest, steps, started = step, steps + (step.kind == "tool"), min(started, step.at)

    def line() -> Spinner:
        minutes, seconds = divmod(int(time.time() - started), 60)
        figures = f"step {steps} · {fine_usd(latest.cost)} · {minutes}:{seconds:02} · "
        spinner.update(text=Text(figures + printable(one_line(latest.text, 60))))
        return spinner

    with Live(get_renderable=line, console=Console(stderr=True), transient=True):
        yield take


def show_applied(services: Services, run: Run, checked: Checked) -> None:
    say(f"Run {run.id}: ", style("applied", fg="green", bold=True), f" to {run.root}")
    rows("Files", dict(result.rows(run))["Files"])
    show_findings(checked, "Forced")
    if run.commit:
        row("Commit", run.commit[:12])
    show_balance(services)
    row("Next", result.next_step(run) or "")
