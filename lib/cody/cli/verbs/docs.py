from __future__ import annotations

import difflib
import sys
from pathlib import Path

import click

from cody.base.core.errors import CodyError
from cody.base.core.paths import shipped
from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say


@click.command()
@click.argument("topic", required=False)
@json_option
def command(topic: str | None, as_json: bool) -> None:
    """Read the manual. It needs no network and no config. Part of a topic's name is enough."""
    files = sorted(Path(shipped("docs")).glob("*.md"))
    pages = {file.stem: file.read_text(encoding="utf-8") for file in files}
    if topic is None:
        return _list(
            {name: text.partition("\n")[0].lstrip("# ") for name, text in pages.items()}, as_json
        )
    name = _find(topic, list(pages))
    if as_json:
        return print_json({"topic": name, "text": pages[name]})
    if not sys.stdout.isatty():
        return click.echo(pages[name], nl=False)
    from rich.console import Console
    from rich.markdown import Markdown

    return Console().print(Markdown(pages[name], hyperlinks=False))


def _list(titles: dict[str, str], as_json: bool) -> None:
    if as_json:
        print_json({"topics": titles})
        return
    for name, title in titles.items():
        say(f"  {name:<20}{title}")
    say(msg("cli.read_a_topic"))


def _find(topic: str, names: list[str]) -> str:
    typed = "-".join(topic.lower().removesuffix(".md").split())
    found = [typed] if typed in names else [name for name in names if typed in name]
    if len(found) == 1:
        return found[0]
    near = found or difflib.get_close_matches(typed, names) or names
    raise CodyError(msg("cli.no_topic", topic=topic, near=", ".join(near)))
