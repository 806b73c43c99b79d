"""The words of a POSIX shell line: quotes, escapes and expansions."""

from __future__ import annotations

import re

from cody.base.messages import msg
from cody.guards.shell.line import Line, Word, check_depth

BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n)*")
BARE = re.compile(r"""[^ \t\r\n|&;()<>'"\\$`]+""")
QUOTED = re.compile(r'[^"\\$`]+|"')
VARIABLE = re.compile(r"\$(?:[A-Za-z_]\w*|[0-9@*#?$!-])")
WILDCARD = re.compile(r"[*?]|\[.{1,80}\]|\{.{0,400}(?:,|\.\.)")
# These two are rare, so they are compiled when they are needed.
UP_TO = r"(?s)((?:[^\\{0}]|\\.)*){0}"
C_ESCAPE = r"\\(?:x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|[abfnrtv\\'\"])"


class WordReader:
    """Reads words from `text`, and hands the commands inside them to `script`."""

    def __init__(self, text: str, line: Line, depth: int) -> None:
        check_depth(depth)
        self.text = text
        self.line = line
        self.depth = depth
        self.at = 0
        self.expansions = 0

    def script(self) -> str:
        """Read commands up to the token that ends them, and return that token."""
        raise NotImplementedError

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def unclosed(self, doubt: str) -> None:
        self.line.doubt = doubt
        self.at = len(self.text)

    def word(self) -> Word | None:
        """The next word, or None at an operator or the end."""
        self.take(BLANKS)
        start, expansions = self.at, self.expansions
        pieces, unquoted = [], []
        while self.at < len(self.text):
            if bare := self.take(BARE):
                pieces.append(bare[0])
                unquoted.append(bare[0])
            elif self.sees("'", '"', "\\", "$", "`", "<(", ">("):
                pieces.append(self._special())
            else:
                break
        if self.at == start:
            return None
        self.line.count_word()
        word = Word("".join(pieces))
        word.computed = self.expansions > expansions
        word.globs = bool(WILDCARD.search("_".join(unquoted) + "_"))
        if word.globs or self.text[start] == "~":
            self.line.features.add("a wildcard")
        return word

    def _special(self) -> str:
        if self.sees("'"):
            return self._single_quoted()
        if self.sees('"', '$"'):
            self.at = self.text.index('"', self.at) + 1
            return self.interpolated(closer='"')
        if self.sees("$'"):
            self.at += 2
            text = self._up_to("'")
            return re.sub(C_ESCAPE, lambda e: e[0].encode().decode("unicode_escape"), text)
        if self.sees("\\"):
            self.at += 2
            return self.text[self.at - 1 : self.at].replace("\n", "")
        return self.expansion()

    def _single_quoted(self) -> str:
        start, end = self.at + 1, self.text.find("'", self.at + 1)
        if end < 0:
            self.unclosed(msg("shell.open_quote"))
            return self.text[start:]
        self.at = end + 1
        return self.text[start:end]

    def _up_to(self, closer: str) -> str:
        found = self.take(re.compile(UP_TO.format(closer)))
        if not found:
            self.unclosed(msg("shell.open_quote"))
        return found[1] if found else ""

    def interpolated(self, closer: str | None = None) -> str:
        """The inside of double quotes or, without a closer, the body of a heredoc."""
        pieces: list[str] = []
        while self.at < len(self.text):
            if literal := self.take(QUOTED):
                if literal[0] == closer:
                    return "".join(pieces)
                pieces.append(literal[0])
            elif self.sees("\\"):
                escaped = self.text[self.at + 1 : self.at + 2]
                self.at += 2
                pieces.append(escaped.strip("\n") if escaped in '$`"\\\n' else "\\" + escaped)
            else:
                pieces.append(self.expansion())
        if closer:
            self.unclosed(msg("shell.open_quote"))
        return "".join(pieces)

    def expansion(self) -> str:
        """Whatever starts with `$`, a backtick, `<(` or `>(`, as it was written."""
        start = self.at
        feature = "a substitution"
        if self.sees("$((") and self.is_arithmetic(self.at + 1):
            self.at += 2
            self.bracketed("(", ")")
        elif self.sees("$(", "<(", ">("):
            self.at += 2
            self.parenthesised()
        elif self.sees("${"):
            self.at += 2
            self.bracketed("${", "}")
            feature = "a variable"
        elif self.sees("`"):
            self.at += 1
            inner = re.sub(r"\\([`$\\])", r"\1", self._up_to("`"))
            type(self)(inner, self.line, self.depth + 1).script()
        elif self.take(VARIABLE):
            feature = "a variable"
        else:
            self.at += 1
            return "$"
        self.expansions += 1
        self.line.features.add(feature)
        return self.text[start : self.at]

    def is_arithmetic(self, start: int) -> bool:
        """`((1 + 2))` is, and `((a); b)` is a subshell in a subshell."""
        level = 0
        for bracket in re.compile(r"[()]").finditer(self.text, start + 1):
            level += 1 if bracket[0] == "(" else -1
            check_depth(level)
            if level == 0:
                return self.text.startswith("))", bracket.start())
        return False

    def parenthesised(self) -> None:
        self.descend()
        if self.script() != ")":
            self.line.doubt = msg("shell.open_parenthesis")
        self.depth -= 1

    def bracketed(self, opener: str, closer: str) -> None:
        """Pass over text in which only substitutions are commands."""
        self.descend()
        while self.at < len(self.text) and not self.sees(closer):
            if self.sees(opener):
                self.at += len(opener)
                self.bracketed(opener, closer)
            elif self.sees("'", '"', "\\", "$", "`"):
                self._special()
            else:
                self.at += 1
        if not self.sees(closer):
            self.unclosed(msg("shell.open_bracket"))
        self.at += 1
        self.depth -= 1

    def descend(self) -> None:
        self.depth += 1
        check_depth(self.depth)
