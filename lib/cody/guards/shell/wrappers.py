"""Programs that run another command, and where in their arguments it stands."""

from __future__ import annotations

import re
from itertools import chain

from cody.base.core.text import shell_word
from cody.guards.shell.line import Command, Word
from cody.guards.shell.programs import after_options, program_name, subcommand
from cody.guards.shell.runners import run_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The options that take a value, and the number of operands before the command.
PREFIXES = {
    "builtin": ("", 0),
    "busybox": ("", 0),
    "caffeinate": ("-t -w", 0),
    "chronic": ("", 0),
    "chroot": ("--userspec --groups", 1),
    "command": ("", 0),
    "doas": ("-u -C", 0),
    "env": ("-u --unset -C --chdir -P -a --argv0", 0),
    "exec": ("-a", 0),
    "flock": ("-w --timeout -E", 1),
    "ionice": ("-c --class -n --classdata", 0),
    "nice": ("-n --adjustment", 0),
    "nohup": ("", 0),
    "parallel": ("-j --jobs -a -I -n", 0),
    "setsid": ("", 0),
    "ssh-agent": ("-a -t", 0),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-e -o -s", 0),
    "sudo": ("-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U -r -t", 0),
    "taskset": ("", 1),
    "time": ("-f --format -o --output", 0),
    "timeout": ("-s --signal -k --kill-after", 1),
    "unshare": ("", 0),
    "winpty": ("", 0),
    "wsl": ("-d --distribution -u --user --cd", 0),
    "xargs": ("-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s", 0),
    "xvfb-run": ("-n -s -e -f", 0),
}
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
OPAQUE_CMDLETS = {"iex", "invoke-expression", "start-process", "saps", "start"}
OPAQUE_CMDLETS |= {"set-alias", "sal", "new-alias", "nal"}


class Script:
    """Text that a wrapper runs as a shell line. It is None where it cannot be seen."""

    def __init__(self, text: str | None, *, powershell: bool = False) -> None:
        self.text = text
        self.powershell = powershell


def script_of(command: Command) -> Script | None:
    name, arguments = program_name(command.argv[0]), command.argv[1:]
    if name in SHELLS:
        return _shell_script(command)
    if name in ("powershell", "pwsh"):
        return _powershell_script(command)
    if command.powershell and name in OPAQUE_CMDLETS:
        return Script(None)
    if name in ("eval", "watch"):
        return Script(" ".join(after_options(arguments, "-n --interval")))
    if name == "trap" and arguments:
        return Script(arguments[0])
    return _git_script(command.argv) if name == "git" else _script_after_option(name, arguments)


def _git_script(argv: list[Word]) -> Script | None:
    verb, *rest = subcommand(argv) or [""]
    for option in argv[1 : len(argv) - len(rest) - 1]:
        key, _, meaning = option.partition("=")
        if key.lower() == f"alias.{verb.lower()}":
            start = meaning[1:] if meaning.startswith("!") else f"git {meaning}"
            return Script(" ".join([start, *map(shell_word, rest)]))
    if (verb, *rest[:1]) in (("submodule", "foreach"), ("bisect", "run")):
        return Script(" ".join(after_options(rest[1:])))
    scripts = (rest[at + 1] for at, word in enumerate(rest[:-1]) if word in ("-x", "--exec"))
    return Script("\n".join(scripts)) if verb == "rebase" else None


def _script_after_option(name: str, arguments: list[Word]) -> Script | None:
    for at, word in enumerate(arguments[:-1]):
        rest = arguments[at + 1 :]
        if name == "cmd" and word.lower().lstrip("/") in ("c", "k"):
            return Script(" ".join(rest).replace("^", ""), powershell=True)
        gives_script = word == "--command" or re.fullmatch(r"-[a-z]*c", word)
        if gives_script and (name in ("su", "script") or at < {"flock": 2, "npx": 1}.get(name, 0)):
            return Script(rest[0])
        if name == "env" and word in ("-S", "--split-string") and set(arguments[:at]) <= {"-i"}:
            return Script(" ".join(rest))
    return None


def _shell_script(command: Command) -> Script | None:
    operands = after_options(command.argv[1:], "-o +o -O +O --rcfile --init-file")
    options = command.argv[1 : len(command.argv) - len(operands)]
    letters = "".join(option for option in options if option[:1] == "-" and option[:2] != "--")
    if "c" in letters:
        return Script(operands[0] if operands else None)
    reads_input = "s" in letters or not operands
    return Script(command.stdin) if reads_input and (command.stdin or command.piped) else None


def _powershell_script(command: Command) -> Script | None:
    for at, word in enumerate(command.argv[1:], 1):
        option = word.lower()
        if len(option) > 1 and "-command".startswith(option):
            text = " ".join(command.argv[at + 1 :])
            return Script(command.stdin if text == "-" else text, powershell=True)
        if len(option) > 1 and ("-encodedcommand".startswith(option) or option == "-ec"):
            return Script(None)
    operands = after_options(command.argv[1:], "-ExecutionPolicy -File")
    return Script(" ".join(operands), powershell=True) if operands else None


def wrapped_commands(command: Command) -> Iterator[Command]:
    """The commands that stand, word by word, among this one's arguments."""
    name = program_name(command.argv[0])
    for each in chain(map(Command, filter(None, _wrapped(name, command.argv))), run_by(command)):
        each.powershell = command.powershell
        each.stdin, each.piped = command.stdin, command.piped and name != "xargs"
        each.fed = command.fed or name in ("xargs", "find")
        yield each


def _wrapped(name: str, argv: list[Word]) -> list[list[Word]]:
    if name == "find":
        return _find_actions(argv)
    if name not in PREFIXES or (name == "command" and argv[1:2] in (["-v"], ["-V"])):
        return []
    valued, operands = PREFIXES[name]
    words = after_options(argv[1:], valued)[operands:]
    first = next((at for at, word in enumerate(words) if "=" not in word), len(words))
    return [words[first:]]


def _find_actions(argv: list[Word]) -> list[list[Word]]:
    actions: list[list[Word]] = []
    inside = False
    for word in argv:
        if inside and word not in (";", "+"):
            actions[-1].append(word)
        elif inside := word in FIND_ACTIONS:
            actions.append([])
    return actions
