from __future__ import annotations

import json

import click

from cody.base.config.edit import typed_value, value_of
from cody.base.core.errors import CodyError
from cody.base.core.paths import user_folders
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.cli.results import open_client
from cody.cli.settings import change_settings


@click.group("config")
def command() -> None:
    """Read and change your settings."""


@command.command("get")
@click.argument("key", required=False)
@json_option
def get(key: str | None, as_json: bool) -> None:
    """Show the value in force of a key such as credit.floor_usd, or of all."""
    with open_client() as client:
        value = value_of(client.config(), key)
    if as_json or isinstance(value, dict):
        print_json(value)
    else:
        say(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@json_option
def set_(key: str, value: str, as_json: bool) -> None:
    """Change one key. Comments and other keys stay as they are."""
    if "sk-ant-" in value and mask(value) != value:
        raise CodyError(msg("config.key_in_config"))
    change_settings({key: typed_value(value)})
    if as_json:
        print_json({"ok": True, "key": key})
    else:
        say(msg("config.is_set", key=key))


@command.command("path")
@json_option
def path(as_json: bool) -> None:
    """Show where the config file is."""
    folders = user_folders()
    if as_json:
        print_json({"path": folders.config_file, "state": folders.state})
    else:
        say(folders.config_file)
