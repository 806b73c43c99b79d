from __future__ import annotations

import click

from cody.base.config.key import write_key
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.settings import ask_for_key, reopen_route


@click.group("key")
def command() -> None:
    """Manage the API key that pays for workers."""


@command.command("set", context_settings={"allow_extra_args": True})
@json_option
def set_(as_json: bool) -> None:
    """Store the key, from a prompt or from standard input."""
    if click.get_current_context().args:
        raise CodyError(msg("credit_setup.key_as_argument"))
    key_file = load_config().key_file
    write_key(key_file, ask_for_key())
    reopen_route(as_json, msg("credit_setup.key_saved", file=key_file))
