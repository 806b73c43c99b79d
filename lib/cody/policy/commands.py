"""Holds every command of a shell line to the rules of every layer."""

from __future__ import annotations

from cody.policy.prefix import starts_with, strictest
from cody.policy.shell.line import brace_expansions
from cody.policy.shell.programs import program_name, python_module, subcommand, without_version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cody.policy.model import Layer, Rule
    from cody.policy.shell.line import Command, Line

POWERSHELL_ALIASES = (
    ("remove-item", "rm", "del", "erase", "rd", "ri", "rmdir"),
    ("move-item", "mv", "move", "mi"),
    ("copy-item", "cp", "copy", "cpi"),
    ("get-content", "cat", "type", "gc"),
    ("invoke-webrequest", "iwr", "curl", "wget"),
    ("invoke-restmethod", "irm"),
    ("stop-process", "kill", "spps"),
)


class Part:
    """One command of a line, with the rules that match it and the layer of each."""

    def __init__(self, command: Command, matches: list[tuple[str, Rule]]) -> None:
        self.argv: Sequence[str] = command.argv
        self.matches = matches
        self.decision = strictest(rule["decision"] for _, rule in matches)


class Ruling:
    """What the rules say of a line."""

    def __init__(self, line: Line, layers: Sequence[Layer]) -> None:
        index = _Index(layers)
        self.parts = [Part(command, index.matches(command)) for command in line.commands]
        # A line that cannot be read matters only if there is a rule that it could slip by.
        self.doubt = line.doubt if index.restricting else None
        decisions = {part.decision for part in self.parts}
        if self.doubt or decisions - {"allow", None}:
            self.decision = strictest([*decisions, "prompt"])
        else:
            self.decision = "allow" if decisions == {"allow"} and line.plain else None


def spellings(command: Command) -> list[list[str]]:
    """The command as written, and in the other ways that do the same."""
    argv = [each for word in command.argv for each in brace_expansions(word)]
    forms: list[list[str]] = [list(command.argv)]
    for words in filter(None, (argv, python_module(argv))):
        name = program_name(words[0])
        names = [name, without_version(name)]
        if command.powershell:
            names += next((group for group in POWERSHELL_ALIASES if name in group), ())
        forms += [[each, *rest] for each in names for rest in (words[1:], subcommand(words))]
    return [form for at, form in enumerate(forms) if form not in forms[:at]]


class _Index:
    """The rules by the program that they start with."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self.restricting = False
        self._rules: dict[str, list[tuple[Layer, Rule]]] = {}
        for layer in layers:
            for rule in layer["rules"]:
                self.restricting |= rule["decision"] != "allow"
                for name in {program_name(word) for word in rule["pattern"][0]}:
                    self._rules.setdefault(name, []).append((layer, rule))

    def matches(self, command: Command) -> list[tuple[str, Rule]]:
        forms = spellings(command)
        names = dict.fromkeys(program_name(form[0]) for form in forms)
        found = {
            id(rule): (layer["name"], rule)
            for name in names
            for layer, rule in self._rules.get(name, ())
            if (
                _allows(layer, rule, command.argv)
                if rule["decision"] == "allow"
                else any(_restricts(rule, form, command.powershell) for form in forms)
            )
        }
        return list(found.values())


def _allows(layer: Layer, rule: Rule, argv: Sequence[str]) -> bool:
    """Only as written, or by a path that `host_executable` vouches for: `./git` is not git."""
    name = program_name(argv[0])
    vouched = argv[0] in layer["executables"].get(name, ())
    return starts_with(argv, rule["pattern"]) or (
        vouched and starts_with([name, *argv[1:]], rule["pattern"])
    )


def _restricts(rule: Rule, argv: list[str], any_case: bool) -> bool:
    programs, *rest = rule["pattern"]
    if any_case:
        argv = [word.lower() for word in argv]
        rest = [[word.lower() for word in choices] for choices in rest]
    return program_name(argv[0]) in map(program_name, programs) and starts_with(argv[1:], rest)


def command_texts(command: Command) -> list[str]:
    """Its spellings, as the text that a discipline's pattern is searched in."""
    return [" ".join(form) for form in spellings(command)]
