"""The shapes of a compiled policy. They are plain JSON, so a hook loads them at no cost.

Hooks import this module for type checking only.
"""

from __future__ import annotations

from typing import TypedDict


class Rule(TypedDict):
    pattern: list[list[str]]  # the alternatives for each word
    decision: str
    justification: str | None
    file: str
    line: int


class RuleSet(TypedDict):
    rules: list[Rule]
    executables: dict[str, list[str]]  # the paths that count for a program's name


class Discipline(TypedDict):
    """See `cody.base.config.guard.Discipline`."""

    id: str
    why: str
    kind: str
    enforce: str
    supply: str
    on: list[str]
    paths: list[str]
    pattern: str
    companions: list[str]
    first: str
    agents: list[str]


class Layer(RuleSet):
    name: str  # managed, user, project or worker
    source: str  # the file that its guards come from
    protected: list[str]
    disciplines: list[Discipline]


class LoadFault(TypedDict):
    file: str
    kind: str  # what the file should be: project, user, managed or rules
    message: str


class Policy(TypedDict):
    root: str  # where the patterns of paths start
    has_project: bool  # the root has policy files of its own
    guarded: bool  # `cody init` set the project up, so a fault blocks
    layers: list[Layer]
    own_files: dict[str, bool]  # the policy outside the project; True where no witness helps
    faults: list[LoadFault]
    notes: list[str]
    log: str
    witness_minutes: float
    language: str  # the user's, so that the guard needs no other file to speak it
    sources: dict[str, list[int] | None]  # the stamp of each file that it was made from
