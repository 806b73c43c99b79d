"""`cody notify`."""

from __future__ import annotations

import sys

import click

from cody.app.notify.notices import worded
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.base.messages import joined, msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say, style


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Send a test notice to each of `notify.urls`. Exits 1 if one fails."""
    from cody.app.notify.sender import send, service_name

    config = load_config()
    urls = config.settings.notify.urls
    if not urls:
        raise CodyError(msg("notices.no_urls"))
    title, body = worded("test", config.settings.language)
    outcomes = [(service_name(url), send(config, url, title, body)) for url in urls]
    ok = not any(problem for _, problem in outcomes)
    if as_json:
        services = [{"service": name, "problem": problem} for name, problem in outcomes]
        print_json({"ok": ok, "services": services})
    else:
        for name, problem in outcomes:
            failure = problem and style(joined("", [problem, "."]), fg="red")
            say(failure or msg("notices.taken", name=name))
    sys.exit(0 if ok else 1)
