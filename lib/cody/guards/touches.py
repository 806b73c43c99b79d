"""The paths that a shell line names, with wildcards, variables and `cd` worked out."""

from __future__ import annotations

import os
import re
from itertools import islice

from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.guards.places import absolute, relative
from cody.guards.shell import effects
from cody.guards.shell.line import Word, brace_expansions
from cody.guards.shell.programs import program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from cody.guards.shell.line import Command, Line

FILE_LIMIT = 5000
CANDIDATE_LIMIT = 20_000  # words that have to be looked up to know whether they are files
FOLDER_LIMIT = 16
PATH_LIMIT = 4096
NOWHERE = ("/dev/null", "/dev/stdout", "/dev/stderr", "$null", "nul")
CHANGE_FOLDER = ("cd", "pushd", "chdir", "set-location", "sl", "push-location")


class Touch:
    """An effect on a path. For a folder, `only` narrows it to the files of those names."""

    def __init__(self, effect: str, path: str, only: Sequence[str] = ()) -> None:
        self.effect = effect
        self.path = path
        self.only = only


def check_count(files: int, limit: int = FILE_LIMIT) -> None:
    if files > limit:
        raise CodyError(msg("shell.too_many_files", most=FILE_LIMIT))


def touches(line: Line, cwd: str) -> list[Touch]:
    found = list(islice(_touches(line, cwd), FILE_LIMIT + 1))
    check_count(len(found))
    return found


def _touches(line: Line, cwd: str) -> Iterator[Touch]:
    everywhere = {cwd: None}
    made: list[str] = []  # the folders that the line has created so far
    candidates = 0
    for command, folders in located(line, cwd):
        everywhere |= dict.fromkeys(folders)
        redirects = [(effects.WRITES, word) for word in command.written]
        for effect, word in redirects + effects.effects(command) + _handed(command, line):
            paths = expand(word, folders, command.powershell)
            candidates += len(paths) or 1
            check_count(candidates, CANDIDATE_LIMIT)
            yield from (Touch(effect, path) for path in paths if _is_path(effect, word, path, made))
            if program_name(command.argv[0]) == "mkdir":
                made += map(os.path.normpath, paths)
        yield from _found(command, line, folders)
    yield from _unowned_redirects(line, list(everywhere))


def _unowned_redirects(line: Line, folders: list[str]) -> Iterator[Touch]:
    owned = {id(word) for command in line.commands for word in command.written}
    for word in line.written:
        if id(word) not in owned:
            yield from (Touch(effects.WRITES, path) for path in expand(word, folders))


def located(line: Line, cwd: str) -> Iterator[tuple[Command, list[str]]]:
    """Each command, with the folders in which it may run."""
    certain = line.all_must_succeed and not any(c.wraps or _goes_back(c) for c in line.commands)
    folders = [cwd]
    for command in line.commands:
        name = program_name(command.argv[0])
        entered = _entered(name, command.argv[1:])
        inside = [path for word in entered for path in expand(word, folders, command.powershell)]
        yield command, folders if name in CHANGE_FOLDER else inside + folders
        if inside and name not in ("git", "make"):
            folders = inside[:FOLDER_LIMIT] + ([] if certain else folders[-FOLDER_LIMIT:])


def _entered(name: str, arguments: list[Word]) -> list[Word]:
    if name in CHANGE_FOLDER:
        return effects.operands(arguments)[:1] or [Word("~")]
    if name in ("git", "env", "make"):
        return effects.option_values(arguments, ("-C", "--chdir"))
    return []


def _goes_back(command: Command) -> bool:
    name = program_name(command.argv[0])
    return name in ("popd", "pop-location") or (name in CHANGE_FOLDER and "-" in command.argv)


def expand(word: Word, folders: Sequence[str], powershell: bool = False) -> list[str]:
    if word.lower() in NOWHERE or not 0 < len(word) <= PATH_LIMIT:
        return []
    paths = []
    for text in brace_expansions(word):
        text = text.replace("\\", "/") if powershell else text
        for folder in folders:
            path = _without_variables(text) if word.computed else text
            paths += (_matching(path, folder) if word.globs else []) or [absolute(path, folder)]
    return paths


def _without_variables(text: str) -> str:
    """Expand variables. An unknown one at the start, as in `$ROOT/a`, is the current folder."""
    text = os.path.expandvars(re.sub(r"(?i)\$\{?PWD\b\}?", ".", text.replace("$env:", "$")))
    return re.sub(r"^(?:\$\w+|\$\{.*?\}|\$\(.*\)|`.*`)/", "./", text)


def _matching(pattern: str, folder: str) -> list[str]:
    import glob

    found = glob.iglob(absolute(pattern, glob.escape(folder)))
    return list(islice(found, CANDIDATE_LIMIT + 1))


def _is_path(effect: str, word: Word, path: str, made: Sequence[str]) -> bool:
    """Whether a word is a path. To an unknown program, a bare one is only if the file exists."""
    if effect == effects.PLACES:  # a copy lands inside its target only if that is a folder
        folder = os.path.dirname(os.path.normpath(path))
        return os.path.isdir(os.path.dirname(path)) or any(
            relative(new, folder) is not None for new in made
        )
    return effect not in effects.VAGUE or os.path.lexists(path) or ("/" in word and " " not in word)


def _handed(command: Command, line: Line) -> list[effects.Effect]:
    """What a command may get through a variable or a pipe: any other word of the line."""
    computed = any(word.computed for word in command.argv)
    takes = (command.fed or computed) and effects.changes_its_input(command)
    if not takes and not any(word.computed for word in command.written):
        return []
    return [(effects.CHANGES, word) for word in _words_around(command, line)]


def _words_around(command: Command, line: Line) -> list[Word]:
    words = [*line.loose, *(Word(word.partition("=")[2]) for word in line.assignments)]
    if command.fed or "a substitution" in line.features:
        others = (other for other in line.commands if other is not command and not other.wraps)
        words += (word for other in others for word in other.argv[1:])
    return words


def _found(command: Command, line: Line, folders: list[str]) -> Iterator[Touch]:
    """What `find` deletes, or passes to a command that changes it."""
    if program_name(command.argv[0]) != "find":
        return
    arguments = command.argv[1:]
    changing = (other.fed and effects.changes_its_input(other) for other in line.commands)
    if "-delete" in arguments or any(changing):
        yield from _searched(arguments, folders)


def _searched(arguments: list[Word], folders: list[str]) -> Iterator[Touch]:
    end = next((at for at, word in enumerate(arguments) if word[:1] in "-(!"), len(arguments))
    negated = "!" in arguments or "-not" in arguments
    only = [] if negated else effects.option_values(arguments, ("-name", "-iname"))
    for word in arguments[:end] or [Word(".")]:
        yield from (Touch(effects.DELETES, path, only or ["*"]) for path in expand(word, folders))
