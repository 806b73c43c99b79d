from __future__ import annotations

import click

from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say
from cody.cli.settings import change_settings


@click.command("off")
@json_option
def command(as_json: bool) -> None:
    """Stop all API use from the next request, in running processes too."""
    change_settings({"credit.enabled": False})
    if as_json:
        print_json({"ok": True, "route": "subscription", "reason": "off"})
    else:
        say(msg("credit_setup.off"))
