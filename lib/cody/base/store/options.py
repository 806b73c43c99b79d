"""A run's options. The command line, the client, the queue and the record take them from here."""

from __future__ import annotations

from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field

from cody.base.store.evidence import Record


class Flag(NamedTuple):
    """How an option is given on the command line. One without a `metavar` is a switch."""

    name: str
    metavar: str | None
    help: str


class Spending(Record):
    """What runs and asks share. A zero or an empty value leaves the choice to the tier."""

    model_config = ConfigDict(frozen=True)

    budget: Annotated[int, Flag("--budget", "USD", "The most that the run may spend.")] = 0
    model: Annotated[str, Flag("--model", "M", "A model in place of the tier's.")] = ""
    effort: Annotated[str, Flag("--effort", "EFFORT", "In place of the tier's.")] = ""
    timeout: Annotated[float, Field(ge=0), Flag("--timeout", "S", "The worker's time limit.")] = 0
    project: Annotated[str, Flag("--project", "P", "Its name for rule files and reports.")] = ""
    caller: str = ""
    session: str = ""  # of the Claude Code that last started or resumed it
    called_from: str = ""  # the project that the user stood in


class Options(Spending):
    tier: Annotated[
        str | None, Flag("--tier", "L1..L5", "Model, effort and budget in one. L2 by default.")
    ] = None
    test: Annotated[
        str | None, Flag("--test", "CMD", "The test command, run from the copy's root.")
    ] = None
    accept_old_failures: Annotated[
        bool,
        Flag(
            "--accept-old-failures",
            None,
            "Pass tests that failed before too, if the patch breaks and loses none.",
        ),
    ] = False
    setup: Annotated[
        str | None, Flag("--setup", "CMD", "Builds the copy's own dependencies first.")
    ] = None
    install_packages: Annotated[
        bool,
        Flag("--install-packages", None, "Install the packages that the worker asks for, unasked."),
    ] = False
    worker: Annotated[str, Flag("--worker", "claude|codex", "The program that does the work.")] = (
        "claude"
    )
    roles: Annotated[
        list[str], Flag("--role", "R[:codex]", "A role, and its own worker; repeat for several.")
    ] = []
    on: Annotated[
        list[str], Flag("--on", "ID", "Start from this run's patch; repeat for several.")
    ] = []
    review: Annotated[
        bool | None,
        Flag(
            "--review/--no-review",
            None,
            "Have an independent reviewer judge the patch. Queued tasks get one by default.",
        ),
    ] = None
    escalate: Annotated[
        bool,
        Flag(
            "--escalate",
            None,
            "If the checks fail, start afresh on the next rung of `worker.ladder`.",
        ),
    ] = False
    read_only: Annotated[
        bool, Flag("--read-only", None, "No edits and no tests: only an answer.")
    ] = False
    focus: str = ""  # a place that must pass the checks, changed or not; see gauntlet/focus.py
