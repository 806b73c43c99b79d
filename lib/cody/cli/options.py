"""Options and ways of input that several verbs share."""

from __future__ import annotations

import math
import sys

import click
from click.shell_completion import CompletionItem

from cody.base.core.errors import CodyError
from cody.base.core.files import PROMPT_LIMIT, decode_text, read_text
from cody.base.core.money import dollars, parse_usd
from cody.base.core.text import one_line, printable
from cody.base.messages import localized, msg


def amount(typed: str | float) -> float:
    """A click type: dollars as people type them."""
    return dollars(parse_usd(typed)) if isinstance(typed, str) else typed


def seconds(typed: str | float) -> float:
    """A click type."""
    if not 0 <= float(typed) < math.inf:
        raise ValueError(msg("cli.not_seconds", typed=typed))
    return float(typed)


def complete_run_id(
    context: click.Context, parameter: click.Parameter, typed: str
) -> list[CompletionItem]:
    """The newest runs whose id starts so, each with its status and task."""
    from cody.app.client.facade import Client

    try:
        with Client() as client:
            runs = client.runs(limit=50).runs
    except CodyError:
        return []
    return [
        CompletionItem(run.run_id, help=printable(one_line(f"{run.status_word}: {run.title}", 60)))
        for run in runs
        if run.run_id.startswith(typed.lower()) and run.status != "discarded"
    ]


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
run_argument = click.argument(
    "run_id", metavar="[ID]", default="last", shell_complete=complete_run_id
)


def read_input(file: str, limit: int = PROMPT_LIMIT) -> str:
    """The text of a file, or of standard input for `-`."""
    if file == "-":
        return decode_text(sys.stdin.buffer.read(limit + 1), msg("cli.the_input"), limit)
    return read_text(file, limit)


def given_text(text: str | None, file: str | None, what: str, limit: int = PROMPT_LIMIT) -> str:
    """From the argument, the file or a pipe, whichever the user chose."""
    if text is not None and file is not None:
        raise CodyError(msg("cli.text_twice", what=msg(f"cli.what_{what}")))
    if text is None or text == "-":
        text = read_input(file or "-", limit) if file or text or not sys.stdin.isatty() else ""
    if not text.strip():
        raise CodyError(msg("cli.no_text", what=msg(f"cli.what_{what}")))
    return text


def confirm(question: str, flag: str = "--yes") -> bool:
    if not sys.stdin.isatty():
        raise CodyError(msg("cli.no_terminal", flag=flag))
    return click.confirm(localized(question))


def budget(typed: str | float) -> float:
    """A click type: an amount above zero."""
    if not (value := amount(typed)):
        raise ValueError(msg("cli.zero_budget"))
    return value


def time_limit(typed: str | float) -> float:
    """A click type."""
    if not (limit := seconds(typed)):
        raise ValueError(msg("cli.zero_time"))
    return limit
