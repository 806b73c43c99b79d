"""Writes docs/reference.md from the commands and the settings, and a table of session.md."""

import re
import typing

import click
import tomlkit
from pydantic import BaseModel

from cody.base.config.project import ProjectSettings
from cody.base.config.user import Settings
from cody.base.messages import msg
from cody.cli.main import cody
from cody.hooks import consent
from tests.support import ROOT

PAGE = ROOT / "docs" / "reference.md"
SESSION = ROOT / "docs" / "session.md"
OPENING = """\
# Commands and settings

<!-- Written by `python -m tests.reference`. -->

```sh
cody run --help                # one command's options
cody show 3f2a --json          # an ID may be a unique start of it, or `last`
cody config set worker.tier L1 # change one setting
```

Every command but {without_json} takes `--json`. A failure then prints
`{{"ok": false, "error": "..."}}`. [Runs](runs.md#exit-codes) has the exit codes.
"""


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def commands(group, parent):
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        context = click.Context(command, parent, name)
        if isinstance(command, click.Group):
            yield from commands(command, context)
        elif not command.hidden:
            yield context


def options_of(context):
    """Each option's line, under its first name."""
    lines = {}
    for option in context.command.params:
        if isinstance(option, click.Option) and not option.hidden:
            value = "" if option.is_flag else " " + option.make_metavar(context)
            line = f"- `{', '.join(option.opts)}{value}`: {option.help or ''}"
            lines[option.opts[0]] = line.rstrip(": ")
    return lines


def described(contexts):
    """An option that several commands share is explained once, under the first that has it."""
    explained = {"- `--json`: Print JSON.": None}
    for context in sorted(contexts, key=lambda it: it.command_path != "cody run"):
        command, shared, own = context.command, {}, []
        for name, line in options_of(context).items():
            if line not in explained:
                explained[line] = context.command_path.removeprefix("cody ")
                own.append(line)
            elif explained[line]:
                shared.setdefault(explained[line], []).append(f"`{name}`")
        words = [word for word in command.collect_usage_pieces(context) if word != "[OPTIONS]"]
        yield f"\n### `{' '.join([context.command_path, *words])}`\n"
        yield " ".join(command.help.split()) + ("\n" if own or shared else "")
        yield from own
        yield from (f"- As for `{verb}`: {', '.join(names)}." for verb, names in shared.items())


def tables_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [table for inner in typing.get_args(annotation) for table in tables_in(inner)]


def default_of(model, name):
    field = model.model_fields[name]
    if field.is_required() or field.default_factory or field.default in (None, "", [], {}):
        return ""
    value = field.default
    if (field.alias or "").endswith("_usd") and not field.validate_default:
        value /= 10**9
    return f"`{tomlkit.item(value).as_string()}`" if not isinstance(value, dict) else ""


def settings(model, prefix=""):
    for name, field in model.model_fields.items():
        key = prefix + (field.alias or name)
        if tables := tables_in(field.annotation):
            many = {dict: ".NAME", list: "[]"}.get(typing.get_origin(field.annotation), "")
            yield from settings(tables[0], f"{key}{many}.")
        else:
            default = default_of(model, name)
            yield key, f"- `{key}`{default and f' ({default})'}: {field.description}"


def page():
    contexts = list(commands(cody, click.Context(cody, info_name="cody")))
    plain = [it.command_path for it in contexts if "--json" not in options_of(it)]
    own, projects = dict(settings(Settings)), dict(settings(ProjectSettings))
    shared = {key: line for key, line in projects.items() if own.get(key) == line}
    lines = [
        OPENING.format(without_json=", ".join(f"`{it}`" for it in plain)),
        *("## Commands", *described(contexts)),
        "\n## config.toml\n\nYour own settings. `cody config path` finds the file.\n",
        *(line for key, line in own.items() if key not in shared),
        "\n## cody.toml\n\nA repository's settings, at its root.\n",
        *(line for key, line in projects.items() if key not in shared),
        "\n## In either file\n",
        *shared.values(),
    ]
    return "\n".join(lines) + "\n"


def session_page():
    """With its table of the commands that need the user's word."""
    calls = {}
    for verb, word, effect in consent.LOOSENING:
        call = f"`{verb} {word}".strip() + "`" if verb else f"anything with `{word}`"
        calls.setdefault(msg(f"consent.{effect}"), []).append(call)
    rows = "".join(f"| {', '.join(calls[effect])} | {cell(effect)} |\n" for effect in calls)
    table = f"| Command | What it does |\n| --- | --- |\n{rows}"
    return re.sub(
        r"(?s)(## Your word\n.*?\n)\|.*?\|\n(?=\n)",
        lambda it: it[1] + table,
        SESSION.read_text("utf-8"),
        count=1,
    )


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
    SESSION.write_bytes(session_page().encode())
