"""What the verbs that change settings share."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping
from typing import Any

import click

from cody.cli.options import read_input
from cody.cli.output import print_json, say
from cody.config.edit import set_values
from cody.config.key import typed_key
from cody.config.user import user_folders
from cody.core.errors import CodyError
from cody.core.files import KB
from cody.runs.recovery import open_services


def change_settings(values: Mapping[str, Any]) -> None:
    """The edit is made even if the ledger is unusable, which its next use will report."""
    set_values(user_folders(), values)
    with contextlib.suppress(CodyError), open_services() as services:
        services.publish()


def ask_for_key() -> str:
    """Never from the command line, which other processes and the shell's history can read."""
    if sys.stdin.isatty():
        return typed_key(click.prompt("API key (it is not shown)", hide_input=True, err=True))
    return typed_key(read_input("-", 10 * KB))


def reopen_route(as_json: bool, done: str) -> None:
    """Lift a block, and say where the route now stands."""
    with open_services() as services:
        services.ledger.unblock()
        route = services.ledger.route()
    if as_json:
        print_json({"ok": True, **route.figures()})
    else:
        state = "is open" if route.is_open else f"is closed: {route.explain()}"
        say(f"{done} The API route {state}.")
