"""Finds the scripts, makefiles and settings that a command names, and those that they name."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from cody.base.core.errors import CodyError
from cody.guards.shell import visible_commands
from cody.guards.shell.programs import program_name

Reader = Callable[[str], str | None]  # the text of a file of the start, if it is there
MOST_LINES = 500
_INTERPRETER = re.compile(r"python[\d.]*|py|(ba|z|da)?sh|node|tsx|deno|pwsh|powershell|ruby|perl")
_NAMES_A_SETTING = (
    "-c",
    "-f",
    "-r",
    "--config",
    "--config-file",
    "--require",
    "--import",
    "--file",
)
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
}
_RULE = re.compile(r"^([^\s:=#][^:=\n]*):(?!=)([^\n]*)((?:\n(?:[ \t][^\n]*)?(?=\n|\Z))*)", re.M)
_RUNNERS_OWN = ("pytest", "_pytest", "pluggy", "unittest")


def named_files(commands: Iterable[str], read: Reader) -> set[str]:
    """Paths from the root. One that ends in a slash is a package that would hide a runner."""
    found: set[str] = set()
    pending = [("", command) for command in commands]
    for module in _RUNNERS_OWN:
        found.update(_hiding(module, read))
    for folder, line in pending:  # it grows, as one script leads to the next
        for argv in _commands(line):
            folder = _place(folder, argv[1]) if argv[0] == "cd" and argv[1:] else folder
            files, lines = _followed(folder, argv, read)
            found.update(files)
            pending += [it for it in lines if it not in pending and len(pending) < MOST_LINES]
    return found


def _commands(line: str) -> list[list[str]]:
    try:  # a backslash between two names is part of a Windows path
        return [*filter(None, visible_commands(re.sub(r"(?<=[\w.])\\(?=\w)", "/", line)))]
    except CodyError:
        return []


def _followed(
    folder: str, argv: Sequence[str], read: Reader
) -> tuple[list[str], list[tuple[str, str]]]:
    """The files that one command names, and the command lines that it runs, with their folders."""
    program, operands = program_name(argv[0]), _operands(argv)
    if program in ("make", "just"):
        return _of_make(_place(folder, next(iter(_values(argv, ["-C"])), ".")), argv, read)
    files, lines = _settings_of(folder, argv), []
    if program in ("npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p"):
        lines = _package_scripts(read(_place(folder, "package.json")), operands)
    elif "-m" in argv[1:-1] and _INTERPRETER.fullmatch(program):
        files += _hiding(_values(argv, ["-m"])[0], read)
    elif script := _script_of(argv):
        files.append(path := _place(folder, script))
        lines = [text] if (text := read(path)) and _is_shell_script(path, text) else []
    return files, [(folder, line) for line in lines]


def _of_make(
    folder: str, argv: Sequence[str], read: Reader
) -> tuple[list[str], list[tuple[str, str]]]:
    files = _settings_of(folder, argv)
    main = "\n".join(filter(None, map(read, files)))
    files += [_place(folder, name) for name in re.findall(r"(?m)^-?include +(\S+)", main)]
    lines = _recipes("\n".join(filter(None, map(read, files))), _operands(argv))
    return files, [(folder, line) for line in lines]


def _settings_of(folder: str, argv: Sequence[str]) -> list[str]:
    names = [*_TASK_FILES.get(program_name(argv[0]), ()), *_values(argv, _NAMES_A_SETTING)]
    return [_place(folder, name) for name in names]


def _script_of(argv: Sequence[str]) -> str | None:
    is_interpreter = _INTERPRETER.fullmatch(program_name(argv[0])) and "-c" not in argv
    return next(iter(_operands(argv)), None) if is_interpreter else argv[0]


def _operands(argv: Sequence[str]) -> list[str]:
    return [word for word in argv[1:] if not word.startswith("-") and "=" not in word]


def _place(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def _values(argv: Sequence[str], options: Sequence[str]) -> list[str]:
    attached = [word.partition("=")[2] for word in argv if word.partition("=")[0] in options]
    apart = [word for before, word in pairwise(argv) if before in options]
    return [*apart, *filter(None, attached)]


def _hiding(module: str, read: Reader) -> list[str]:
    """What `python -m` would run from the root. A package of the project's own stays source."""
    path = module.replace(".", "/")
    is_own = read(f"{path}/__init__.py") is not None
    return [f"{path}.py", f"{path}/__main__.py" if is_own else f"{path}/"]


def _is_shell_script(path: str, text: str) -> bool:
    return path.endswith(".sh") or bool(re.match(r"#!.*\b(ba|z|da)?sh\b", text))


def _recipes(text: str, targets: Sequence[str]) -> list[str]:
    """The lines of these targets, or else of the first, and of all that they depend on."""
    rules = [(it[1].split(), it[2].split(), it[3]) for it in _RULE.finditer(text)]
    first = next((names[:1] for names, _, _ in rules if not names[0].startswith(".")), [])
    wanted = [*targets] or first
    variables = {"MAKE": "make", **dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text))}
    lines: list[str] = []
    for target in wanted:
        for _, needs, recipe in (rule for rule in rules if target in rule[0]):
            wanted += [name for name in needs if name not in wanted]
            lines += _recipe_lines(recipe, variables)
    return lines


def _recipe_lines(recipe: str, variables: dict[str, str]) -> Iterator[str]:
    for line in recipe.replace("\\\n", " ").split("\n"):
        yield re.sub(r"\$[({](\w+)[)}]", lambda it: variables.get(it[1], ""), line).lstrip(" \t@-")


def _package_scripts(manifest: str | None, words: Sequence[str]) -> list[str]:
    try:
        scripts = dict(json.loads(manifest or "{}").get("scripts", {}))
    except (ValueError, TypeError, AttributeError):
        return []
    names = [prefix + word for word in words for prefix in ("pre", "", "post")]
    return [str(scripts[name]) for name in names if name in scripts]
