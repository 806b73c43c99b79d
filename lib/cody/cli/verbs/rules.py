from __future__ import annotations

import json
from functools import reduce
from typing import Any

import click

from cody.base.core.text import one_line, padded, shell_word
from cody.base.messages import localized, msg
from cody.cli.options import json_option
from cody.cli.output import print_json, say, style, warn
from cody.guards.commands import Part, Ruling
from cody.guards.model import Layer
from cody.guards.prefix import codex_report, pattern_text
from cody.guards.rulefile import bom_warning, load_rules
from cody.guards.shell import split_line
from cody.guards.shell.line import Line

COLOURS = {"allow": "green", "prompt": "yellow", "forbidden": "red", None: None}


@click.group()
def command() -> None:
    """Try command rules, in Codex's `.rules` format."""


@command.command(context_settings={"allow_interspersed_args": False})
@click.option("-r", "--rules", "files", multiple=True, required=True, metavar="FILE")
@click.option("--pretty", is_flag=True, help="Indent the JSON.")
@click.option(
    "--resolve-host-executables", "resolve", is_flag=True, help="Match a path by its base name."
)
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON.")
@click.argument("argv", nargs=-1, required=True)
def check(files: tuple[str, ...], pretty: bool, resolve: bool, argv: tuple[str, ...]) -> None:
    """Print what `codex execpolicy check` prints for one command, word by word."""
    report = codex_report(_load(files), argv, resolve=resolve)
    layout: dict[str, Any] = {"indent": 2} if pretty else {"separators": (",", ":")}
    # Not masked: scripts compare this with Codex's answer.
    click.echo(json.dumps(report, ensure_ascii=False, **layout))


@command.command()
@click.option(
    "-r",
    "--rules",
    "files",
    multiple=True,
    metavar="FILE",
    help="Use these files in place of the rules in force here.",
)
@click.option("--powershell", is_flag=True, help="Read the line as PowerShell.")
@json_option
@click.argument("shell_line")
def explain(files: tuple[str, ...], powershell: bool, as_json: bool, shell_line: str) -> None:
    """Show each command of a shell line, and the rules that decide it. Nothing is run."""
    layers = [_load(files)] if files else _in_force()
    line = split_line(shell_line, powershell=powershell)
    ruling = Ruling(line, layers)
    if as_json:
        commands = [_described(part) for part in ruling.parts]
        whole = {"decision": ruling.decision, "plain": line.plain, "doubt": line.doubt}
        return print_json({**whole, "commands": commands})
    for part in ruling.parts:
        say(_label(part.decision), one_line(" ".join(map(shell_word, part.argv)), 160))
        _print_rules(part)
    return say("\n" if ruling.parts else "", _outcome(ruling, line))


def _print_rules(part: Part) -> None:
    for layer, rule in part.matches:
        place = f"{rule['file']}:{rule['line']}"
        named = {"decision": msg(f"explain.{rule['decision']}"), "layer": msg(f"explain.{layer}")}
        notes: list[str] = [msg("explain.rule", **named, pattern=pattern_text(rule), place=place)]
        if part.decision_by(rule) != rule["decision"]:
            notes.append(msg("explain.two_readings"))
        for note in filter(None, [*notes, one_line(rule["justification"] or "", 400)]):
            say(" " * 11, style(note, dim=True))


def _load(files: tuple[str, ...]) -> Layer:
    rules = load_rules(files)
    for warning in filter(None, map(bom_warning, files)):
        warn(warning)
    return {**rules, "name": "given", "source": "", "protected": [], "disciplines": []}


def _in_force() -> list[Layer]:
    from cody.base.core.paths import user_folders
    from cody.guards.layers import policy_at, without_faults

    policy = without_faults(policy_at(user_folders(), "."))
    for note in policy["notes"]:
        warn(note)
    return policy["layers"]


def _described(part: Part) -> dict[str, Any]:
    rules = [{"layer": layer, **rule} for layer, rule in part.matches]
    return {"argv": part.argv, "decision": part.decision, "rules": rules}


def _label(decision: str | None) -> str:
    word = localized(msg(f"explain.{decision or 'no_rule'}"))
    return style(padded(word, 11), fg=COLOURS[decision])


def _outcome(ruling: Ruling, line: Line) -> str:
    if ruling.decision == "prompt" and ruling.doubt:
        return msg("explain.line_doubted", doubt=ruling.doubt)
    if ruling.decision:
        return msg(f"explain.line_{ruling.decision}")
    if ruling.parts and all(part.decision for part in ruling.parts):
        return msg("explain.line_not_plain", cause=line.doubt or _features(line))
    return msg("explain.line_no_rule")


def _features(line: Line) -> str:
    names = (msg(f"shell.{feature.replace(' ', '_')}") for feature in sorted(line.features))
    both = reduce(lambda first, last: msg("explain.both", first=first, last=last), names)
    return msg("explain.holds", features=both)
