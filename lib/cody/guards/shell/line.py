"""What a shell line holds, whichever shell it is written for."""

from __future__ import annotations

import re

from cody.base.core.errors import CodyError
from cody.base.messages import msg

DEPTH_LIMIT = 40
WORD_LIMIT = 20_000
SPELLING_LIMIT = 256
BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")


class Word(str):
    """A word without its quotes. Expansions stay as they were written."""

    computed = False  # it holds a variable or a substitution
    globs = False  # it holds an unquoted wildcard or brace list

    def part(self, text: str) -> Word:
        """Text that was made from this word, and is expanded as it is."""
        part = Word(text)
        part.computed, part.globs = self.computed, self.globs
        return part


class Command:
    """One simple command."""

    def __init__(self, argv: list[Word], *, powershell: bool = False) -> None:
        self.argv = argv
        self.powershell = powershell
        self.written: list[Word] = []  # the targets of its output redirects
        self.stdin: str | None = None  # the text of its heredoc
        self.piped = False  # it reads what another command prints
        self.fed = False  # `xargs` or `find` gives it more arguments
        self.wraps = False  # what it runs follows it in the line
        self.inferred = False  # it is one reading of a runner's words, which `allow` leaves aside
        self.sure = True  # False where the line can as well be read without it


class Line:
    def __init__(self) -> None:
        self.commands: list[Command] = []  # outer before inner
        self.written: list[Word] = []  # the targets of all output redirects
        self.assignments: list[Word] = []
        self.loose: list[Word] = []  # words of no command: loop lists, input redirects
        self.operators: set[str] = set()
        self.features: set[str] = set()  # all that goes beyond literal words and plain operators
        self.doubt: str | None = None  # why it may run commands that are not listed
        self._words = 0

    @property
    def plain(self) -> bool:
        return not self.features and not self.doubt

    @property
    def all_must_succeed(self) -> bool:
        """Whether exit status 0 shows that every command in it ran and succeeded."""
        hiding = {"a compound command", "a substitution"}
        return self.operators <= {"&&"} and not self.features & hiding and not self.doubt

    def count_word(self, words: int = 1) -> None:
        self._words += words
        if self._words > WORD_LIMIT:
            raise CodyError(msg("shell.too_many_words", most=WORD_LIMIT))


def check_depth(depth: int) -> None:
    if depth > DEPTH_LIMIT:
        raise CodyError(msg("shell.too_deep", most=DEPTH_LIMIT))


def brace_expansions(word: Word) -> list[str]:
    """`a.{x,y}` as `a.x` and `a.y`."""
    done: list[str] = []
    pending: list[str] = [word]
    while pending and len(done) + len(pending) <= SPELLING_LIMIT:
        text = pending.pop()
        if word.globs and (found := BRACES.search(text)):
            head, tail = text[: found.start()], text[found.end() :]
            pending += [head + choice + tail for choice in found[1].split(",")[::-1]]
        else:
            done.append(text)
    if pending:
        raise CodyError(msg("shell.too_many_spellings", most=SPELLING_LIMIT))
    return done
