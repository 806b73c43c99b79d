"""Splits a shell line into the commands that are visible in it. Nothing here runs anything."""

from __future__ import annotations

from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.guards.shell.bash import BashReader
from cody.guards.shell.line import Command, Line, check_depth
from cody.guards.shell.wrappers import script_of, wrapped_commands

LINE_LIMIT = 1_000_000


def split_line(text: str, *, powershell: bool = False) -> Line:
    """Read a line. Bad syntax sets its `doubt`, and only a line past a limit raises CodyError."""
    if len(text) > LINE_LIMIT:
        raise CodyError(msg("shell.too_long", most=LINE_LIMIT))
    line = Line()
    line.commands = _commands(text, powershell, line, 0)
    return line


def visible_commands(text: str, powershell: bool = False) -> list[list[str]]:
    """The words of each command, a wrapper before what it runs."""
    line = split_line(text, powershell=powershell)
    return [[str(word) for word in command.argv] for command in line.commands]


def _commands(text: str, powershell: bool, line: Line, depth: int) -> list[Command]:
    written: list[Command] = []
    line.commands = written
    if powershell:
        from cody.guards.shell.powershell import PowerShellReader

        PowerShellReader(text, line, depth).read()
    else:
        BashReader(text, line, depth).read()
    return [each for command in written for each in _opened(command, line, depth)]


def _opened(command: Command, line: Line, depth: int) -> list[Command]:
    """The command, then all that it runs."""
    check_depth(depth)
    if command.inferred:  # a line can have very many readings
        line.count_word(len(command.argv))
    script = script_of(command)
    if script is None:
        wrapped = wrapped_commands(command)
        inner = [each for one in wrapped for each in _opened(one, line, depth + 1)]
    elif script.text is None:
        line.doubt = msg("shell.hidden_script", program=command.argv[0])
        inner = []
    else:
        inner = _commands(script.text, script.powershell, line, depth + 1)
        for each in inner:
            each.fed |= command.fed
    command.wraps = any(not each.inferred for each in inner)
    for each in inner:
        each.inferred |= command.inferred
        each.sure &= command.sure
    return [command, *inner]
