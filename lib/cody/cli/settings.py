"""What the verbs that change settings share."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import click

from cody.base.config.key import typed_key
from cody.base.core.files import KB
from cody.base.messages import localized, msg
from cody.cli.options import read_input
from cody.cli.output import print_json, say
from cody.cli.results import open_client


def change_settings(values: Mapping[str, Any]) -> None:
    with open_client() as client:
        client.configure(values)


def ask_for_key() -> str:
    """Never from the command line, which other processes and the shell's history can read."""
    if sys.stdin.isatty():
        question = localized(msg("credit_setup.ask_key"))
        return typed_key(click.prompt(question, hide_input=True, err=True))
    return typed_key(read_input("-", 10 * KB))


def reopen_route(as_json: bool, done: str) -> None:
    """Lift a block, and say where the route now stands."""
    with open_client() as client:
        credit = client.unblock()
    if as_json:
        print_json({"ok": True, **credit.as_json()})
    elif credit.why_closed:
        say(done, " ", msg("cli.route_closed", why=credit.why_closed))
    else:
        say(done, " ", msg("cli.route_open"))
