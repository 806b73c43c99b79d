"""`cody ui`."""

from __future__ import annotations

import json
import threading
import webbrowser

import click

from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import say
from cody.cli.results import open_client


@click.command("ui")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="If not a free one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
@json_option
def command(port: int, no_open: bool, as_json: bool) -> None:
    """Review, land and steer runs on a live page in your browser."""
    from cody.web.server import serve

    def on_listening(url: str) -> None:
        say(json.dumps({"ok": True, "url": url}) if as_json else msg("web.listening", url=url))
        if not no_open:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with open_client() as client:
        serve(client, port, on_listening)
