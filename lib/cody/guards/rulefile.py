"""Reads Codex's `.rules` files."""

from __future__ import annotations

import codecs
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cody.base.core.errors import CodyError
from cody.base.core.files import MB, read_text
from cody.base.messages import joined, msg
from cody.guards.model import Rule, RuleSet
from cody.guards.prefix import DECISIONS, executable_name, matching, normal_path
from cody.guards.starlark.lexemes import Fault
from cody.guards.starlark.values import shown, type_name
from cody.guards.starlark.walker import Walker

RULE_FILE_LIMIT = 1 * MB
PROTOCOLS = ("http", "https", "socks5_tcp", "socks5_udp", "https_connect", "http-connect")
# `shlex` differs from a shell in `a#b`, `"\$"` and a continued line.
EXAMPLE_WORD = re.compile(
    r"""(?s)\#[^\n]*|\\\n|((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^ \t\n'"\\])+)|([^ \t\n])"""
)
EXAMPLE_QUOTING = re.compile(r"""(?s)'([^']*)'|"((?:[^"\\]|\\.)*)"|\\\n|\\(.)""")
ABSENT: Any = object()


class BadRuleFile(CodyError):
    exit_code = 1


def no_rules() -> RuleSet:
    return {"rules": [], "executables": {}}


def load_rules(paths: Iterable[str | Path]) -> RuleSet:
    rules = no_rules()
    for path in paths:
        add_rules(rules, read_rule_file(path), str(path))
    return rules


def read_rule_file(path: str | Path) -> str:
    try:
        return read_text(path, RULE_FILE_LIMIT)
    except CodyError as error:
        raise BadRuleFile(str(error)) from None


def bom_warning(path: str | Path) -> str | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        if file.read(3) != codecs.BOM_UTF8:
            return None
    return msg("rule_file.bom", path=path)


def add_rules(rules: RuleSet, text: str, name: str) -> None:
    """Add the rules of one file: all of them or, on a fault, none."""
    file = _RuleFile(name, dict(rules["executables"]))
    try:
        file.walker.run(text)
        file.test_examples()
    except Fault as fault:
        cause = joined("", [str(fault), "" if str(fault).endswith(".") else "."])
        raise BadRuleFile(joined(" ", [f"{name}:{fault.line or 1}:", cause])) from None
    rules["rules"] += file.rules
    rules["executables"] = file.executables


class _RuleFile:
    """The three functions that a rule file can call, and what they collect."""

    def __init__(self, name: str, executables: dict[str, list[str]]) -> None:
        self.name = name
        self.executables = executables
        self.rules: list[Rule] = []
        self.examples: list[tuple[Rule, list[str], bool]] = []
        functions = (self.prefix_rule, self.host_executable, self.network_rule)
        self.walker = Walker({function.__name__: function for function in functions})

    def prefix_rule(
        self,
        pattern: Any,
        decision: Any = "allow",
        match: Any = ABSENT,
        not_match: Any = ABSENT,
        justification: Any = ABSENT,
    ) -> None:
        rule: Rule = {
            "pattern": [_words(element, "pattern") for element in _filled(pattern, "pattern")],
            "decision": _choice(decision, DECISIONS, "decision"),
            "justification": _justification(justification),
            "file": self.name,
            "line": self.walker.line,
        }
        self.rules.append(rule)
        for name, examples in (("not_match", not_match), ("match", match)):
            for example in [] if examples is ABSENT else _typed(examples, list, name):
                self.examples.append((rule, _example(example, name), name == "match"))

    def host_executable(self, name: Any, paths: Any) -> None:
        if _typed(name, str, "name") in ("", ".", "..") or os.path.basename(name) != name:
            raise Fault(msg("rule_file.bare_name", given=shown(name)))
        for path in _typed(paths, list, "paths"):
            if not os.path.isabs(_typed(path, str, "each of paths")):
                raise Fault(msg("rule_file.relative_path", path=shown(path)))
            if executable_name(os.path.normpath(path)) != executable_name(name):
                raise Fault(msg("rule_file.path_ending", path=shown(path), name=name))
        self.executables[executable_name(name)] = [normal_path(path) for path in paths]

    def network_rule(
        self, host: Any, protocol: Any, decision: Any, justification: Any = ABSENT
    ) -> None:
        one_host = r"\[[^\]\s/?#*]+\](:\d+)?|(?!\[|\.+(:\d+)?$)[^\s/?#*]+"
        if not re.fullmatch(one_host, _typed(host, str, "host").strip()):
            raise Fault(msg("rule_file.host", given=shown(host)))
        _choice(protocol, PROTOCOLS, "protocol")
        _choice(decision, (*DECISIONS, "deny"), "decision")
        _justification(justification)

    def test_examples(self) -> None:
        for rule, argv, expected in self.examples:
            alone: RuleSet = {"rules": [rule], "executables": self.executables}
            if bool(matching(alone, argv, resolve=True)[0]) != expected:
                key = "rule_file.example_fails" if expected else "rule_file.example_matches"
                raise Fault(msg(key, example=shlex.join(argv)), rule["line"])


def _typed(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, kind):
        raise Fault(
            msg("rule_file.wrong_type", name=name, wanted=type_name(kind()), given=type_name(value))
        )
    return value


def _filled(value: Any, name: str) -> Any:
    if not _typed(value, list, name):
        raise Fault(msg("rule_file.empty", name=name))
    return value


def _words(value: Any, name: str) -> list[str]:
    if isinstance(value, str):
        return [value]
    if not (value and isinstance(value, list) and all(isinstance(word, str) for word in value)):
        raise Fault(msg("rule_file.not_words", name=name, given=shown(value)))
    return list(value)


def _choice(value: Any, choices: tuple[str, ...], name: str) -> str:
    if value not in choices:
        raise Fault(
            msg("rule_file.not_a_choice", name=name, choices=", ".join(choices), given=shown(value))
        )
    return str(value)


def _justification(value: Any) -> str | None:
    if value is ABSENT:
        return None
    if not _typed(value, str, "justification").strip():
        raise Fault(msg("rule_file.blank_justification"))
    return str(value)


def _example(value: Any, name: str) -> list[str]:
    if not isinstance(value, str):
        return _words(value, name)
    words = []
    for found in EXAMPLE_WORD.finditer(value):
        if found[2]:
            raise Fault(msg("rule_file.open_example", example=shown(value), sign=found[2]))
        if found[1]:
            words.append(EXAMPLE_QUOTING.sub(_unquoted, found[1]))
    if not words:
        raise Fault(msg("rule_file.empty_example", name=name))
    return words


def _unquoted(quoting: re.Match[str]) -> str:
    single, double, escaped = quoting.groups("")
    return single + re.sub(r'\\\n|\\([$`"\\])', r"\1", double) + escaped
