from __future__ import annotations

import click

from cody.app.client.teaching import LessonList
from cody.base.messages import msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client


@click.group("lessons", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List what every worker and reviewer of this project is told."""
    if context.invoked_subcommand is None:
        with open_client() as client:
            _show(client.lessons(), as_json)


@command.command()
@click.argument("text")
@json_option
def add(text: str, as_json: bool) -> None:
    """Keep a lesson for this project."""
    with open_client() as client:
        _show(client.add_lesson(text), as_json)


@command.command()
@click.argument("number", metavar="N", type=int)
@json_option
def remove(number: int, as_json: bool) -> None:
    """Remove the lesson with that number."""
    with open_client() as client:
        _show(client.remove_lesson(number), as_json)


def _show(kept: LessonList, as_json: bool) -> None:
    if as_json:
        print_json(kept.as_json())
    elif kept.lessons:
        for number, lesson in enumerate(kept.lessons, 1):
            say(f"{number:>3}. ", lesson)
        say(style(msg("lessons.where", file=kept.file), dim=True))
    else:
        say(msg("lessons.none"))
