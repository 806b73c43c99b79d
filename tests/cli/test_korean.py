import re

import click
import pytest

from cody.base.core.text import width
from cody.base.messages import use_language
from cody.base.messages.help import KOREAN
from cody.cli import overview
from cody.cli.help import HelpFormatter
from cody.cli.main import cody

ENGLISH = re.compile(r"\b[A-Za-z]+ (the|a|is|of|to|not|be|and|with|it)\b")


def contexts(command=cody, name="cody", parent=None):
    context = click.Context(command, parent, name)
    context.formatter_class = HelpFormatter
    yield context
    for verb in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from contexts(command.get_command(context, verb), verb, context)


def test_every_help_text_is_translated_and_fits_the_terminal():
    texts = {"Usage", "Options", "Commands", "required", "Every day", "More commands"}
    texts |= {*overview.DAILY.values(), *overview.GROUPS, "`cody COMMAND --help` explains each."}
    use_language("ko")
    try:
        for context in contexts():
            texts |= {" ".join(it.split()) for it in context.command.help.strip().split("\n\n")}
            helps = (getattr(it, "help", None) for it in context.command.get_params(context))
            texts |= set(filter(None, helps))
            page = context.get_help()
            assert not ENGLISH.search(page) and max(map(width, page.split("\n"))) <= 80, page
    finally:
        use_language("en")
    assert texts == set(KOREAN)


@pytest.mark.parametrize(
    "words",
    [
        "stauts",
        "run --budgte 1",
        "run x --budget lots",
        "run x --tier L9",
        "revise",
        "runs --limit many",
        "config set credit.grant_usd lots",
        "config set credit.flor_usd 1",
        "config set worker.tier L9",
        "setup --expires soon",
    ],
)
def test_a_wrong_call_is_korean_and_its_json_stays_english(user, words):
    user.configure(top='language = "ko"')
    refused = user.cody(*words.split(), "--json", expect=2)
    assert re.search("[가-힣]", refused.stderr) and not ENGLISH.search(refused.stderr)
    assert not re.search("[가-힣]", refused.stdout.replace(user.home.name, ""))
