"""Matching one command against prefix rules, exactly as Codex does."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from cody.guards.model import Rule, RuleSet

DECISIONS = ("allow", "prompt", "forbidden")


def strictest(decisions: Iterable[str | None]) -> str | None:
    return max(filter(None, decisions), key=DECISIONS.index, default=None)


def starts_with(argv: Sequence[str], pattern: list[list[str]]) -> bool:
    return len(argv) >= len(pattern) and all(
        word in choices for word, choices in zip(argv, pattern, strict=False)
    )


def normal_path(path: str) -> str:
    whole = os.path.abspath(os.path.expanduser(path) if path.startswith("~/") else path)
    return whole[1:] if whole.startswith("//") else whole


def executable_name(path: str) -> str:
    name = os.path.basename(path)
    if os.name != "nt":
        return name
    stem, extension = os.path.splitext(name.lower())
    return stem if extension in (".exe", ".cmd", ".bat", ".com") else name.lower()


def matching(
    rules: RuleSet, argv: Sequence[str], *, resolve: bool
) -> tuple[list[Rule], str | None]:
    """The rules that match, and the program's path if they match by its name alone."""
    found = _as_written(rules, argv)
    if found or not resolve:
        return found, None
    program = normal_path(argv[0])
    name = executable_name(program)
    if program not in rules["executables"].get(name, [program]):
        return [], None
    return _as_written(rules, [name, *argv[1:]]), program


def _as_written(rules: RuleSet, argv: Sequence[str]) -> list[Rule]:
    # Codex makes one rule of each alternative for the first word, repeated ones too.
    return [
        rule
        for rule in rules["rules"]
        for first in rule["pattern"][0]
        if first == argv[0] and starts_with(argv, rule["pattern"])
    ]


def codex_report(rules: RuleSet, argv: Sequence[str], *, resolve: bool) -> dict[str, Any]:
    """What `codex execpolicy check` prints."""
    found, program = matching(rules, argv, resolve=resolve)
    words = [executable_name(program), *argv[1:]] if program else list(argv)
    entries = [
        _present(
            matchedPrefix=words[: len(rule["pattern"])],
            decision=rule["decision"],
            resolvedProgram=program,
            justification=rule["justification"],
        )
        for rule in found
    ]
    return _present(
        matchedRules=[{"prefixRuleMatch": entry} for entry in entries],
        decision=strictest(rule["decision"] for rule in found),
    )


def _present(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def pattern_text(rule: Rule) -> str:
    """Such as `git push|pull`."""
    return " ".join("|".join(choices) for choices in rule["pattern"])
