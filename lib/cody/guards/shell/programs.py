"""How programs read their arguments, where that decides what a command does."""

from __future__ import annotations

from cody.guards.shell.line import Word
from cody.guards.shell.options import VALUED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeVar

    W = TypeVar("W", bound=str)

# Well-known packages whose program has a name that no rule of thumb gives.
PROGRAM_OF = {"aws-cdk": "cdk", "typescript": "tsc", "@angular": "ng", "@nestjs": "nest"}


def program_name(word: str) -> str:
    """`git` for `/usr/bin/git` and for `C:\\Git\\Git.exe`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat", ".com")) else name


def without_version(name: str) -> str:
    """`pip` for `pip3.12`."""
    stem = name.rstrip("0123456789.")
    return stem if stem in ("python", "pip") else name


def tool_name(word: str) -> str:
    """The program, less the version that a runner is given: `ruff` for `ruff@0.9` or `ruff>=1`."""
    name = program_name(word)
    if name[:1] == "v" and name[1:2].isdigit() and "/" in word:  # Go's `example.com/tool/v2`
        name = program_name(word.rpartition("/")[0])
    ends = [at for at, sign in enumerate(name) if at and sign in "@=<>~!["]
    name = name[: min(ends, default=len(name))]
    stem, colon, version = name.partition(":")
    return without_version(stem if colon and version[:1].isdigit() else name)


def tool_names(word: str) -> list[str]:
    """The programs that a word may start. A package `x-cli` or `@x/cli` usually brings `x`."""
    name = tool_name(word)
    names = [program_name(word), name, name.removesuffix("-cli").removesuffix("-tools")]
    if word.startswith("@") and name == "cli":
        name = word.partition("/")[0]
        names += [name[1:], name[1:].removesuffix("s")]
    return list(dict.fromkeys([*names, PROGRAM_OF.get(name, names[0])]))


def after_options(words: Sequence[W], valued: str = "") -> list[W]:
    """The words from the first operand on. `valued` lists the options that take a value."""
    takes_value = valued.split()
    at = 0
    while at < len(words) and words[at].startswith(("-", "+")):
        option = words[at]
        if option == "--":
            return list(words[at + 1 :])
        bundled = option[1:].isalpha() and _first_valued(option, takes_value) == len(option) - 1
        at += 2 if option in takes_value or bundled else 1
    return list(words[at:])


def _first_valued(bundle: str, takes_value: list[str]) -> int | None:
    """Where in a bundle such as `-Eu` the first option with a value stands."""
    return next((at for at, letter in enumerate(bundle) if "-" + letter in takes_value), None)


def subcommand(argv: Sequence[str]) -> list[str]:
    """The arguments without global options: `push` for `git -C app push`."""
    valued = VALUED.get(without_version(program_name(argv[0])))
    return list(argv[1:]) if valued is None else after_options(argv[1:], valued)


def python_module(argv: Sequence[str]) -> list[str] | None:
    """`pip install x` for `python -I -m pip install x`."""
    if without_version(program_name(argv[0])) not in ("python", "py"):
        return None
    options = len(argv) - len(after_options(argv[1:], "-X -W"))
    for at, word in enumerate(argv[:options]):
        if at and word[:2] not in ("--", "-X", "-W") and word[0:1] == "-" and "m" in word:
            joined = word.partition("m")[2]
            return [*([joined] if joined else []), *argv[at + 1 :]] or None
    return None


def without_python(argv: list[Word]) -> list[Word]:
    """The words of the module that Python is told to run, or else the words as they are."""
    module = python_module(argv)
    return [Word(module[0]), *argv[len(argv) - len(module) + 1 :]] if module else argv


def cody_arguments(argv: Sequence[str]) -> list[str] | None:
    """What follows `cody`, however it is started. None for any other program."""
    words = python_module(argv) or argv
    return list(words[1:]) if tool_name(words[0]) == "cody" else None
