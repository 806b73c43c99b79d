"""Where Starlark's words and strings differ from Python's, whose parser reads the file next."""

from __future__ import annotations

import re

from cody.base.messages import msg

# Each closing quote is optional, so that no search is repeated; the parser reports a missing one.
LEXEME = re.compile(
    r"""(?xs)
      (?P<remark> \#[^\n]* )
    | (?P<blank> [ \t\f]+ | \\\n )
    | (?P<long> f?r?(?P<three>'''|\"\"\") (?:[^\\]|\\.?)*? (?:(?P=three)|\Z) )
    | (?P<template> fr?(?P<f>['"]) (?:\{\{|\{[^{}\n]*\}|\\.|(?!(?P=f))[^\\\n])* (?P=f)? )
    | (?P<short> r?(?P<one>['"]) (?:\\.|(?!(?P=one))[^\\\n])* (?P=one)? )
    | (?P<word> \w+ )
    | .
    """
)
STRINGS = ("long", "template", "short")
NOTHING_MORE = re.compile(r"#|\n|\Z")
OTHER_PREFIX = re.compile(r"""(?i)[bfrtu]{1,2}['"]""")
RESERVED = ("load", "is")


class Fault(Exception):
    """What is wrong with a rule file, and in which line."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def as_python(text: str) -> str:
    """The same program, with the same line numbers."""
    pieces = []
    depth, previous = 0, "\n"  # the kind of the last lexeme that means something
    for lexeme in LEXEME.finditer(text):
        kind = lexeme.lastgroup or lexeme[0]
        if cause := _fault(lexeme, kind, previous):
            raise Fault(cause, text.count("\n", 0, lexeme.start()) + 1)
        depth += (kind in "([{") - (kind in ")]}")
        if kind not in ("remark", "blank") and not (depth and kind == "\n"):
            previous = kind
        pieces.append(_string(lexeme[0], kind) if kind in STRINGS else lexeme[0])
    return "".join(pieces)


def _fault(lexeme: re.Match[str], kind: str, previous: str) -> str | None:
    text = lexeme[0]
    if kind == "blank" and text.strip(" \\\n"):
        return _tab_fault(lexeme, previous)
    if "\0" in text:
        return msg("rule_file.nul")
    if len(kind) == 1 and kind not in "\r\n" and not kind.isprintable():
        return msg("rule_file.invisible", code=ord(kind))
    if kind == "word":
        return _word_fault(lexeme)
    return _string_fault(text, kind, previous) if kind in STRINGS else None


def _tab_fault(lexeme: re.Match[str], previous: str) -> str | None:
    empty_line = previous == "\n" and NOTHING_MORE.match(lexeme.string, lexeme.end())
    return None if empty_line and "\f" not in lexeme[0] else msg("rule_file.tab")


def _string_fault(text: str, kind: str, previous: str) -> str | None:
    if previous in STRINGS:
        return msg("rule_file.adjacent_strings")
    if kind == "template" and re.search(r"[^=!<>]=\s*(![rs])?\}|!a\}", re.sub(r"\}\}", "", text)):
        return msg("rule_file.f_string_sign")
    return None


def _word_fault(lexeme: re.Match[str]) -> str | None:
    word = lexeme[0]
    if OTHER_PREFIX.match(lexeme.string, lexeme.start()):
        return msg("rule_file.string_prefix")
    if not word.isascii():
        return msg("rule_file.not_ascii", name=word)
    if word in RESERVED:
        return msg("rule_file.not_allowed", word=word)
    if word[0].isdigit() and "_" in word:
        return msg("rule_file.underscore")
    return None


def _string(text: str, kind: str) -> str:
    prefix, quoted = re.split(r"""(?=['"])""", text, maxsplit=1)
    escape = _raw_escape if "r" in prefix else _escape
    quoted = re.sub(r"(?s)\\.", escape, quoted)
    quote = quoted[0]
    if kind == "template" and re.search(rf"(?<!\\){quote}", quoted[1:-1]):
        quoted = quote * 2 + quoted + quote * 2  # before 3.12, a field cannot hold its own quote
    return prefix.replace("r", "") + quoted


def _raw_escape(escape: re.Match[str]) -> str:
    """Even a raw string drops the backslash before a quote."""
    return escape[0] if escape[0][1] in "'\"" else escape[0].replace("\\", "\\\\")


def _escape(escape: re.Match[str]) -> str:
    return "\\\\N" if escape[0] == "\\N" else escape[0]
