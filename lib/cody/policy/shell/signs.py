"""The signs by which a line shows that a program will write a path, whatever the program is."""

from __future__ import annotations

import re

from cody.policy.shell.line import Word
from cody.policy.shell.options import likely_takes_value

_CHANGERS = """
    bunzip2 bzip2 chgrp chmod chown del-cli dos2unix ed emacs ex gunzip gzip ln mkdir nano nvim
    patch rename rimraf sd shx unix2dos unxz vi vim xz
"""
_FORMATTERS = "black isort rustfmt pyupgrade"  # they write unless they are told not to
_WRITE_VERBS = ("format", "fmt", "fix")
_WRITE_OPTIONS = ("--write", "--fix", "--in-place", "--inplace", "--autocorrect", "--overwrite")
_SHORT_WRITE_OPTIONS = {
    **dict.fromkeys(("gofmt", "gofumpt", "goimports", "shfmt", "prettier"), "-w"),
    **dict.fromkeys(("yq", "clang-format", "autopep8", "yapf", "autoflake", "ruby"), "-i"),
    "rubocop": "-a",
}
_ONLY_LOOKING = {"--check", "--check-only", "-check", "--diff", "--dry-run"}
# These are compiled when they are needed.
_EXCLUDING = r"(?i)-[\w-]*(exclude|ignore|omit|skip)(?!-unknown|-errors)"
_OUTPUT = r"(?i)-[a-z]{0,5}o|--?(out(put)?|dest(ination)?)-?(dir|file|path|folder|document)?"
_WRITING_CODE = (
    r"(?i)write|append|unlink|remove|delete|rename|replace|truncate|dump|save|copy|move|touch|"
    r"""mkdir|chmod|system|subprocess|exec|\brm|['"](?:[wax]|r\+)[bt+]*['"]|> *['"]"""
)


def without_exclusions(arguments: list[Word]) -> list[Word]:
    """The arguments, less the paths that the program is told to leave alone."""
    kept, excluding = [], False
    for word in arguments:
        is_value, excluding = excluding and word[:1] != "-", bool(re.match(_EXCLUDING, word))
        if not (is_value or excluding):
            kept.append(word)
        excluding &= "=" not in word
    return kept


def written(name: str, arguments: list[Word]) -> list[Word]:
    """The arguments that the line shows to be written."""
    pairs = list(zip(["", *arguments], arguments, strict=False))
    found = [word for before, word in pairs if _names_output(name, before, arguments)]
    for word in arguments:
        option, equals, value = word.partition("=")
        if equals and _names_output(name, option, arguments):
            found.append(word.part(value))
    if name == "zip":
        return found + [word for word in arguments if word[:1] != "-"][:1]
    if _changes_operands(name, arguments):
        found += (word for before, word in pairs if not likely_takes_value(before))
    return found


def _names_output(name: str, option: str, arguments: list[Word]) -> bool:
    if name == "tar":
        extracts = "--extract" in arguments or "x" in arguments[0].partition("--")[0]
        creates = "c" in arguments[0].partition("--")[0] and option.endswith("f")
        return option in ("-C", "--directory") if extracts else creates
    own = {"unzip": "-d", "wget": "-P"}.get(name)
    return option == own or bool(re.fullmatch(_OUTPUT, option))


def _changes_operands(name: str, arguments: list[Word]) -> bool:
    if name in _CHANGERS.split() or "inplace" in arguments:
        return True
    options = {word.partition("=")[0] for word in arguments}
    if options & {*_WRITE_OPTIONS, _SHORT_WRITE_OPTIONS.get(name)}:
        return True
    formats = name in _FORMATTERS.split() or any(word in _WRITE_VERBS for word in arguments[:1])
    return formats and not options & _ONLY_LOOKING


def code_writes(code: str) -> bool:
    """Whether inline code has a word that could change a file."""
    return bool(re.search(_WRITING_CODE, code))
