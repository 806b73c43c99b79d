from __future__ import annotations

import click

from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.settings import change_settings, reopen_route


@click.command("on")
@json_option
def command(as_json: bool) -> None:
    """Allow API use again, also after a rejected key or an empty balance."""
    change_settings({"credit.enabled": True})
    reopen_route(as_json, msg("credit_setup.on"))
