"""The grammar of a POSIX shell line, as far as it decides which words are commands.

tree-sitter-bash is not used, because it loses commands and reports no error: after `a | b | c`, it
takes a next line `git push > out` for arguments of `c`. The tests compare this reader with bash.
"""

from __future__ import annotations

import re

from cody.base.messages import msg
from cody.guards.shell.line import Command, Line, Word
from cody.guards.shell.words import BLANKS, WordReader

END = r"(?=[\s;&|()<>]|$)"
OPERATOR = re.compile(r"&&|\|\||;;&?|;&|\|&?|&(?!>)|[;\n)]")
REDIRECT = re.compile(r"(?:\d{0,3}|\{\w+\})(<<<|<<-?|&>>?|>>|[<>]&|>\||<>|[<>](?!\())")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(?:\[[^\]\s]*\])?\+?=")
COMMENT = re.compile(r"#[^\n]*")
KEYWORD = re.compile(
    r"(if|then|elif|else|fi|while|until|do|done|for|select|case|esac|function|\[\[|[{}!]"
    r"|coproc(?: +\w+(?= +[{(]))?|time(?: +-p)?(?=\s+(?:[{(!]|(?:if|for|while|until|case)\s)))"
    + END
)
CASE_ENDS = (";;", ";&", ";;&")
COMPOUND = "a compound command"


class BashReader(WordReader):
    def __init__(self, text: str, line: Line, depth: int) -> None:
        super().__init__(text, line, depth)
        self._heredocs: list[tuple[Command, str, bool, bool]] = []

    def read(self) -> None:
        while ending := self.script():
            self.line.doubt = msg("shell.not_opened", sign=ending)

    def script(self) -> str:
        joiner = None  # the operator between the last command and the next
        started = False
        while self._skip_blanks():
            if operator := self.take(OPERATOR):
                if operator[0] in (")", *CASE_ENDS):
                    return operator[0]
                joiner = self._joiner(operator[0], joiner)
                continue
            if started and joiner:
                self.line.operators.add(joiner)
            if self._statement(piped=joiner in ("|", "|&")) == "esac":
                return "esac"
            joiner, started = None, True
        return ""

    def _skip_blanks(self) -> bool:
        """Pass over blanks and a comment. False at the end of the text."""
        self.take(BLANKS)
        if self.take(COMMENT):
            self.line.features.add("a comment")
        return self.at < len(self.text)

    def _joiner(self, operator: str, earlier: str | None) -> str:
        if operator == "\n":
            self._read_heredocs()
            return earlier or ";"
        if operator in ("&", "|&"):
            self.line.features.add("a background job" if operator == "&" else "a redirect")
            self.line.operators.add(operator)
        return operator

    def _statement(self, piped: bool) -> str | None:
        self.line.count_word()
        if self.sees("("):
            self._parentheses()
        elif keyword := self.take(KEYWORD):
            self.line.features.add(COMPOUND)
            self._after_keyword(keyword[1])
            return keyword[1]
        else:
            self._command(piped)
        return None

    def _parentheses(self) -> None:
        self.line.features.add(COMPOUND)
        arithmetic = self.sees("((") and self.is_arithmetic(self.at)
        self.at += 1
        if arithmetic:
            self.bracketed("(", ")")
        else:
            self.parenthesised()

    def _after_keyword(self, keyword: str) -> None:
        """Most keywords are followed by commands. These are followed by other words first."""
        if keyword in ("for", "select") and self.word():
            if self.word() == "in":
                self.line.loose += iter(self.word, None)
        elif keyword == "function":
            self.word()
        elif keyword == "[[":
            self._words_up_to("]]")
        elif keyword == "case":
            self._words_up_to("in")
            self._case_branches()

    def _words_up_to(self, closer: str) -> None:
        """Words that are no command, with whatever operators stand between them."""
        while self._skip_blanks():
            word = self.word()
            if word is not None and word != closer:
                self.line.loose.append(word)
                continue
            closed = word is not None or self.sees(closer)
            self.at += word is None
            if closed:
                return
        self.line.doubt = msg("shell.not_closed", sign=closer)

    def _case_branches(self) -> None:
        self.descend()
        ending = CASE_ENDS[0]
        while ending in CASE_ENDS and not self.take(re.compile(r"(?:\s|#.*\n)*esac" + END)):
            self._words_up_to(")")
            ending = self.script()
        self.depth -= 1

    def _command(self, piped: bool) -> None:
        command = Command([])
        command.piped = piped
        place = len(self.line.commands)
        while self._skip_blanks():
            if redirect := self.take(REDIRECT):
                self._redirect(redirect[1], command)
            elif not self._argument(command):
                break
        defines_function = self.take(re.compile(r"\(\s*\)")) if self.sees("(") else None
        if defines_function:
            self.line.features.add(COMPOUND)
        elif command.argv:
            self.line.commands.insert(place, command)

    def _argument(self, command: Command) -> bool:
        assigns = ASSIGNMENT.match(self.text, self.at)
        word = self.word()
        if word is None:
            return False
        if assigns and not command.argv:
            self.line.features.add("an assignment")
            self.line.assignments.append(word)
        else:
            command.argv.append(word)
        if assigns and self.sees("("):
            self.line.features.add("an assignment")
            self._words_up_to(")")
        return True

    def _redirect(self, operator: str, command: Command) -> None:
        self.line.features.add("a redirect")
        start = self.at
        target = self.word()
        if target is None:
            self.line.doubt = msg("shell.no_target", sign=operator)
        elif operator == "<<<":
            command.stdin = target
        elif operator.startswith("<<"):
            quoted = any(quote in self.text[start : self.at] for quote in "'\"\\")
            self._heredocs.append((command, target, quoted, operator == "<<-"))
        elif operator == "<":
            self.line.loose.append(target)
        elif not (operator.endswith("&") and _is_descriptor(target)):
            self.line.written.append(target)
            command.written.append(target)

    def _read_heredocs(self) -> None:
        heredocs, self._heredocs = self._heredocs, []
        for command, delimiter, quoted, indented in heredocs:
            last_line = ("^\t*" if indented else "^") + re.escape(delimiter) + r"(?:\r?$|(?=\)))"
            end = re.compile(last_line, re.MULTILINE).search(self.text, self.at)
            body = self.text[self.at : end.start() if end else None]
            self.at = end.end() + self.text.startswith("\n", end.end()) if end else len(self.text)
            if not quoted:
                body = BashReader(body, self.line, self.depth + 1).interpolated()
            command.stdin = body


def _is_descriptor(target: Word) -> bool:
    return target == "-" or target.isdigit()
