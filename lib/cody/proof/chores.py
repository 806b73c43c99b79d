"""Destructive commands that are everyday chores, such as a `clean` target. They are only noted."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

LINES_READ = 500  # before a command, to learn where it stands
LONGEST_LINE = 1_000
_REMOVER = re.compile(r"\b(?:rm|Remove-Item|rd|rmdir)\s", re.IGNORECASE)
_END_OF_COMMAND = re.compile(r"[;&|)>]|\s#|\s\d>")
_OPTION = re.compile(r"-[\w-]*|/[sq]", re.IGNORECASE)
_END_OF_STRING = re.compile(r"""(?<=[^\s"'])["'][\s\]}]*(?:$|:|,\s*(?:$|\w+=))""")
_SYSTEM_CACHE = r"/(?:var/lib/apt/lists|var/cache/\w+|(?:var/)?tmp|root/\.cache|root/\.npm)(?:/|$)"
_CHECKED_VARIABLE = r"\$\{\w+:\?[^}]*\}"  # the shell stops if it is empty
_CHANGES_FOLDER = re.compile(
    r"(?:^|[;&|(@\"'])\s*(?:RUN\s+)?(?:cd|pushd|Set-Location)\b[ \t]*([^\s;&|]*)", re.MULTILINE
)
_DROPS_A_PART = re.compile(r"DROP\s+(TABLE|COLUMN|INDEX|VIEW)", re.IGNORECASE)
_DROPS_MORE = re.compile(r"DROP\s+(DATABASE|SCHEMA)|TRUNCATE", re.IGNORECASE)
_DOWN_FILE = re.compile(r"(^|[/._-])(down|rollback)(\.\w+$|/)", re.IGNORECASE)
_DIRECTION = re.compile(
    r"(?:^\s*--\s*(?:\+goose |\+migrate |migrate:|!)|\b(?:def|function|func|async|const|void) "
    r"|exports\.|^\s*)(up|down)(?:grade|s)?\b(?!\s+[a-z]{2})",
    re.IGNORECASE,
)


def is_chore(rule: str, path: str, lines: Sequence[str], number: int) -> bool:
    """Whether the command that `rule` found on this line of the file is an ordinary one."""
    before = [line[:LONGEST_LINE] for line in lines[max(number - LINES_READ, 0) : number]]
    if number > len(lines) or len(lines[number - 1]) > LONGEST_LINE:
        return False
    if rule == "rm-rf":
        return _stays_in_project(before) and _removes_build_output(_continued(lines, number))
    return rule == "sql-drop" and _undoes_a_migration(path, before)


def _continued(lines: Sequence[str], number: int) -> str:
    command = lines[number - 1].rstrip()
    for line in lines[number : number + LINES_READ]:
        if not command.endswith(("\\", "`", "^")):
            break
        command = f"{command[:-1]} {line.strip()}"
    return command


def _removes_build_output(line: str) -> bool:
    line = re.sub(r"""["']\s*,\s*["']""", " ", line)  # a list of arguments
    removals = [[*_targets(line[found.end() :])] for found in _REMOVER.finditer(line)]
    return (
        bool(removals)
        and all(targets and all(map(_is_disposable, targets)) for targets in removals)
        and "xargs" not in line
    )


def _targets(arguments: str) -> Iterator[str]:
    arguments = _END_OF_STRING.split(_END_OF_COMMAND.split(arguments)[0])[0]
    return (word.strip("\"'") for word in arguments.split() if not _OPTION.fullmatch(word))


def _is_disposable(target: str) -> bool:
    """A literal path below the working folder or in a system cache, and not the whole of it."""
    path = re.sub(f'^{_SYSTEM_CACHE}|^{_CHECKED_VARIABLE}"?/?', "x/", target.replace("\\", "/"))
    parts = path.removeprefix("./").split("/")
    is_literal = re.fullmatch(r"[\w.@+*?/-]+", path) and ".." not in parts
    return bool(is_literal and re.search(r"\w", "".join(parts))) and parts[0] not in ("", ".git")


def _stays_in_project(lines: Sequence[str]) -> bool:
    """After `cd ~` or `cd $DIR`, a relative path can be anywhere."""
    places = (found.strip("\"'") for found in _CHANGES_FOLDER.findall("\n".join(lines)))
    return all(place == "$(dirname" or _is_disposable(place) for place in places)


def _undoes_a_migration(path: str, lines: Sequence[str]) -> bool:
    if _DROPS_MORE.search(lines[-1]) or not _DROPS_A_PART.search(lines[-1]):
        return False
    if _DOWN_FILE.search(path) or re.match(r"\s*reverse_sql\s*=", lines[-1]):
        return True
    marks = [found[1].lower() for line in lines if (found := _DIRECTION.search(line[:200]))]
    return marks[-1:] == ["down"]
