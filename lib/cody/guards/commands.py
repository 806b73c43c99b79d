"""Holds every command of a shell line to the rules of every layer."""

from __future__ import annotations

from cody.guards.prefix import starts_with, strictest
from cody.guards.shell.line import brace_expansions
from cody.guards.shell.options import pattern_ends
from cody.guards.shell.programs import program_name, python_module, subcommand, tool_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from cody.guards.model import Layer, Rule
    from cody.guards.shell.line import Command, Line

    Match = tuple[str, Rule, bool]  # the layer, the rule, and whether the match is sure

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

    def __init__(self, command: Command, matches: list[Match]) -> None:
        self.argv: Sequence[str] = command.argv
        self.matches = [(layer, rule) for layer, rule, _ in matches]
        self._unsure = [rule for _, rule, sure in matches if not (sure and command.sure)]
        self.decision = strictest(self.decision_by(rule) for _, rule in self.matches)

    def decision_by(self, rule: Rule) -> str:
        """The rule's decision, or `prompt` if the command can also be read as not matching it."""
        return "prompt" if rule in self._unsure else rule["decision"]


class Ruling:
    """What the rules say of a line."""

    def __init__(self, line: Line, layers: Sequence[Layer]) -> None:
        index = _Index(layers)
        found = ((command, index.matches(command)) for command in line.commands)
        self.parts = [
            Part(each, matches) for each, matches in found if matches or not each.inferred
        ]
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
        names = tool_names(words[0])
        if command.powershell:
            names += next((group for group in POWERSHELL_ALIASES if names[0] in group), ())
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

    def matches(self, command: Command) -> list[Match]:
        forms = spellings(command)
        names = dict.fromkeys(program_name(form[0]) for form in forms)
        rules = {id(each[1]): each for name in names for each in self._rules.get(name, ())}
        found = []
        for layer, rule in rules.values():
            if rule["decision"] != "allow":
                fits = [s for form in forms for s in _readings(rule, form, command.powershell)]
            else:
                fits = [True] if not command.inferred and _allows(layer, rule, command.argv) else []
            if fits:
                found.append((layer["name"], rule, any(fits)))
        return found


def _allows(layer: Layer, rule: Rule, argv: Sequence[str]) -> bool:
    """Whether an `allow` rule matches as written, or by a path that `host_executable` lists."""
    name = program_name(argv[0])
    vouched = argv[0] in layer["executables"].get(name, ())
    return starts_with(argv, rule["pattern"]) or (
        vouched and starts_with([name, *argv[1:]], rule["pattern"])
    )


def _readings(rule: Rule, argv: list[str], any_case: bool) -> Iterable[bool]:
    """For each reading of the options in which the words match the rule, whether it is sure."""
    programs, *rest = rule["pattern"]
    name, words = program_name(argv[0]), argv[1:]
    if name not in map(program_name, programs):
        return []
    if any_case:
        known = {word.lower(): word for choices in rest for word in choices}
        words = [known.get(word.lower(), word) for word in words]
    return pattern_ends(name, words, rest).values()


def command_texts(command: Command) -> list[str]:
    """Its spellings, as the text that a discipline's pattern is searched in."""
    return [" ".join(form) for form in spellings(command)]
