"""The commands of a PowerShell line. Every bracket starts a new command, so none is missed."""

from __future__ import annotations

import re

from cody.base.messages import msg
from cody.guards.shell.line import Command, Line, Word, check_depth

SINGLE, DOUBLE = "'\u2018\u2019", '"\u201c\u201d'  # PowerShell takes typographic quotes too
TOKEN = re.compile(
    rf"""(?xs)
      (?P<blank> (?:[^\S\n] | `\r?\n | ,)+ )
    | (?P<comment> <\#.*?(?:\#>|\Z) | \#[^\n]* )
    | (?P<redirect> [\d*]?>>?(?:&\d)? )
    | (?P<operator> && | \|\| | [;|\n&] )
    | (?P<bracket> [$@]?\( | @?\{{ | [)}}] )
    | (?P<word> @'\r?\n.*?(?:\n'@|\Z) | @"\r?\n.*?(?:\n"@|\Z)
        | (?: [{SINGLE}][^{SINGLE}]*[{SINGLE}] | [{DOUBLE}](?:[^{DOUBLE}`]|`.)*[{DOUBLE}]
            | `. | \$\{{[^}}\s]*\}} | \$(?!\() | [^\s,;|&(){{}}>`${SINGLE}{DOUBLE}] )+ )
    """
)
PIECE = re.compile(
    rf"(?s)[{SINGLE}]((?:[^{SINGLE}]|'')*)[{SINGLE}]|[{DOUBLE}]((?:[^{DOUBLE}`]|`.)*)[{DOUBLE}]|`?(.)"
)
KEYWORDS = {"if", "elseif", "else", "foreach", "for", "while", "do", "until", "switch", "try"}
KEYWORDS |= {"catch", "finally", "return", "throw", "in", "."}
ASSIGNED = re.compile(r"(?:\[[\w.\[\]]+\])?\$[\w:.{}]+[-+]?(?:=|$)|[-+]?=")


class PowerShellReader:
    def __init__(self, text: str, line: Line, depth: int) -> None:
        check_depth(depth)
        self.text = text
        self.line = line
        self.depth = depth
        self._command = Command([], powershell=True)
        self._outer: list[Command] = []
        self._redirecting = False
        self._calling = False

    def read(self) -> None:
        at = 0
        while token := TOKEN.match(self.text, at):
            at = token.end()
            self._token(token.lastgroup, token[0])
        if at < len(self.text):
            self.line.doubt = msg("shell.open_quote")

    def _token(self, kind: str | None, text: str) -> None:
        if kind == "word":
            self._word(self._unquoted(text))
        elif kind == "operator":
            self._operator(text)
        elif kind == "bracket":
            self._bracket(text)
        elif kind != "blank":
            self.line.features.add(f"a {kind}")
            self._redirecting = kind == "redirect" and "&" not in text

    def _operator(self, operator: str) -> None:
        self._calling = operator == "&"
        if self._calling:
            self.line.features.add("a call operator")
        if self._command.argv:
            self.line.operators.add(operator)
        self._command = Command([], powershell=True)
        self._command.piped = self._command.fed = operator == "|"

    def _bracket(self, bracket: str) -> None:
        self.line.features.add("a compound command")
        if bracket in ")}":
            inner = self._command
            self._command = self._outer.pop() if self._outer else inner
            if inner is not self._command and "::" in "".join(self._command.argv[:1]):
                self._command.argv += inner.argv  # the arguments of a .NET method
            return
        if self._calling and bracket != "{":
            self.line.doubt = msg("shell.computed_program")
        self._command.fed = True
        self._outer.append(self._command)
        check_depth(self.depth + len(self._outer))
        self._command = Command([], powershell=True)
        self._command.fed = self._calling = False

    def _word(self, word: Word) -> None:
        self.line.count_word()
        if self._redirecting:
            self._redirecting = False
            self.line.written.append(word)
            self._command.written.append(word)
        elif self._command.argv:
            self._command.argv.append(word)
        else:
            self._first_word(word)

    def _first_word(self, word: Word) -> None:
        calling, self._calling = self._calling, word == "."
        if word.computed and calling:
            self.line.doubt = msg("shell.computed_program")
        if word.lower() in KEYWORDS:
            self.line.features.add("a compound command")
        elif assigned := ASSIGNED.match(word):
            self.line.features.add("an assignment")
            if word[assigned.end() :]:
                self._word(Word(word[assigned.end() :]))
        else:
            self._command.argv.append(word)
            self.line.commands.append(self._command)

    def _unquoted(self, text: str) -> Word:
        if text.startswith(("@'", '@"')):
            pieces = [(text[2:-2], "", "") if text[1] == "'" else ("", text[2:-2], "")]
        else:
            pieces = PIECE.findall(text)
        word = Word("".join(a.replace("''", "'") + b.replace("`", "") + c for a, b, c in pieces))
        expanding = "".join(double + bare for _, double, bare in pieces)
        word.computed = "$" in expanding or (text[0] == "@" and len(pieces) > 1)
        word.globs = "*" in word or "?" in word
        if "$(" in expanding:
            self.line.doubt = msg("shell.command_in_string")
        if word.computed or word.globs:
            self.line.features.add("a variable" if word.computed else "a wildcard")
        return word
