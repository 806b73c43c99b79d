"""What a command does to the files that it names, as far as its words show."""

from __future__ import annotations

import re

from cody.guards.shell.line import Command, Word
from cody.guards.shell.options import likely_takes_value
from cody.guards.shell.programs import (
    after_options,
    python_module,
    subcommand,
    tool_name,
    without_python,
)

_CHANGERS = """
    bunzip2 bzip2 chgrp chmod chown del-cli dos2unix ed emacs ex gunzip gzip ln mkdir nano nvim
    patch rename rimraf sd shx unix2dos unxz vi vim xz
"""
_FORMATTERS = "black isort rustfmt pyupgrade"  # they write unless they are told not to
_WRITE_VERBS = ("format", "fmt", "fix")
_WRITE_OPTIONS = ("--write", "--fix", "--in-place", "--inplace", "--autocorrect", "--overwrite")
_SHORT_WRITE_OPTIONS = {
    **dict.fromkeys(("gofmt", "gofumpt", "goimports", "shfmt", "prettier"), "-w"),
    **dict.fromkeys(("yq", "clang-format", "autopep8", "yapf", "autoflake", "ruby"), "-i"),
    "rubocop": "-a",
}
_ONLY_LOOKING = {"--check", "--check-only", "-check", "--diff", "--dry-run"}
# These are compiled when they are needed.
_EXCLUDING = r"(?i)-[\w-]*(exclude|ignore|omit|skip)(?!-unknown|-errors)"
_OUTPUT = r"(?i)-[a-z]{0,5}o|--?(out(put)?|dest(ination)?)-?(dir|file|path|folder|document)?"
_WRITING_CODE = (
    r"(?i)write|append|unlink|remove|delete|rename|replace|truncate|dump|save|copy|move|touch|"
    r"""mkdir|chmod|system|subprocess|exec|\brm|['"](?:[wax]|r\+)[bt+]*['"]|> *['"]"""
)
DELETES = "deletes"
MOVES = "moves"  # away, so its text lives on under another name
WRITES = "writes"  # text that cannot be seen beforehand
PLACES = "places"  # a file that exists elsewhere, or an empty one
CHANGES = "changes"  # the line shows that much, and not how
NAMES = "names"  # the line does not show that it changes
VAGUE = (CHANGES, NAMES)

HARMLESS = """
    . [ ack ag basename bat cat cd cmp cody column comm cut df diff dirname du echo egrep export
    false fgrep file grep head hexdump jq less ls md5sum more mypy nl od paste popd printf pushd pwd
    pytest readlink realpath rg sha1sum sha256sum shasum shellcheck source stat strings tac tail
    test tr true type wc which dir findstr gc gci get-childitem get-content get-filehash get-item
    resolve-path select-string set-location sls test-path where-object write-host write-output
"""
HARMLESS_GIT = """
    add annotate blame branch cat-file check-attr check-ignore commit describe diff diff-tree fetch
    grep log ls-files ls-tree push rev-list rev-parse shortlog show status switch tag
"""
CHANGING_GIT = ("checkout", "checkout-index", "clean", "reset", "restore", "stash")
KNOWN = {
    DELETES: "rm rmdir unlink shred trash remove-item ri del erase rd",
    MOVES: "mv move move-item mi rename-item ren rni",
    WRITES: "tee truncate sponge set-content add-content ac out-file tee-object clear-content",
    PLACES: "cp install rsync copy copy-item cpi touch new-item ni",
}
EFFECTS = {name: effect for effect, names in KNOWN.items() for name in names.split()}
COPIERS = ("cp", "install", "rsync", "copy", "copy-item", "cpi")
INTERPRETERS = ("python", "py", "node", "ruby", "perl", "php", "sh", "bash", "zsh", "awk", "gawk")
# Options that take a value which is no file to change, and options whose value is written to.
NOT_A_FILE = ("-value", "-encoding", "-itemtype", "-filter", "-exclude", "--exclude")
OUTPUT_OPTIONS = {
    "git": ("--output",),
    "sort": ("-o", "--output"),
    "tree": ("-o",),
    "find": ("-fprint", "-fprint0", "-fprintf", "-fls"),
    "dd": ("of",),
}
TARGET_OPTIONS = ("-t", "--target-directory", "-destination", "-newname")
Effect = tuple[str, Word]


def effects(command: Command) -> list[Effect]:
    name = tool_name(command.argv[0])
    arguments = command.argv[1:]
    if name == "git":
        return _git(command)
    if name in OUTPUT_OPTIONS:
        return [(WRITES, word) for word in option_values(arguments, OUTPUT_OPTIONS[name])]
    if command.wraps or (python_module(command.argv) or [name])[0] in HARMLESS.split():
        return []
    if name in ("sed", "perl") and any(map(_edits_in_place, arguments)):
        return _edited_in_place(arguments)
    if name in EFFECTS:
        return _known(name, arguments)
    return _shown(name, command)


def changes_its_input(command: Command) -> bool:
    """Whether it changes the files that `xargs`, `find` or a variable hands it."""
    probe = Command([*command.argv, Word("file")])
    probe.wraps = command.wraps
    return any(effect not in VAGUE for effect, _ in effects(probe))


def operands(arguments: list[Word], valued: tuple[str, ...] = ()) -> list[Word]:
    found: list[Word] = []
    for at, word in enumerate(arguments):
        if word == "--":
            return found + arguments[at + 1 :]
        is_value = at and arguments[at - 1].lower() in (*NOT_A_FILE, *valued)
        if word and not word.startswith("-") and not is_value:
            found.append(word)
        elif word.lower().startswith(("-path:", "-literalpath:")):
            found.append(word.part(word.partition(":")[2]))
    return found


def option_values(arguments: list[Word], options: tuple[str, ...]) -> list[Word]:
    """The values in `--name value`, `--name=value` and `-nvalue`."""
    values = []
    for at, word in enumerate(arguments):
        name, equals, value = word.partition("=")
        if (name.lower() if len(name) > 2 else name) in options:
            values += [word.part(value)] if equals else arguments[at + 1 : at + 2]
        elif word[:1] == "-" and word[:2] in options:
            values.append(word.part(word[2:]))
    return values


def _edits_in_place(word: str) -> bool:
    return bool(re.match(r"--in-place|-[a-zE0-9]*i", word))


def _edited_in_place(arguments: list[Word]) -> list[Effect]:
    files = operands(arguments, ("-e", "-f", "-pe", "--expression"))
    scripted = len(files) < len(operands(arguments))
    return [(WRITES, word) for word in files[0 if scripted else 1 :]]


def _git(command: Command) -> list[Effect]:
    words = command.argv[len(command.argv) - len(subcommand(command.argv)) :]
    verb, arguments = words[0] if words else "", words[1:]
    if verb in HARMLESS_GIT.split():
        return [(WRITES, word) for word in option_values(arguments, OUTPUT_OPTIONS["git"])]
    if verb in ("rm", "mv"):
        return _known(verb, arguments)
    only_index = verb == "restore" and "--staged" in arguments and "--worktree" not in arguments
    only_index |= verb == "reset" and not {"--hard", "--merge", "--keep"} & set(arguments)
    effect = CHANGES if verb in CHANGING_GIT else NAMES
    return [] if only_index else [(effect, w) for w in operands(arguments, ("-m", "-b", "-e"))]


def _known(name: str, arguments: list[Word]) -> list[Effect]:
    effect = EFFECTS[name]
    if effect != MOVES and name not in COPIERS:
        return [(effect, word) for word in operands(arguments)]
    sources, targets = _sources_and_targets(name, arguments)
    moved = [(MOVES, source) for source in sources if effect == MOVES]
    return moved + _placed(sources, targets)


def _sources_and_targets(name: str, arguments: list[Word]) -> tuple[list[Word], list[Word]]:
    targets = option_values(arguments, TARGET_OPTIONS if name != "rsync" else ())
    sources = [word for word in operands(arguments) if not any(word is each for each in targets)]
    targets = targets or sources[-1:]
    return [word for word in sources if word is not targets[0]], targets


def _placed(sources: list[Word], targets: list[Word]) -> list[Effect]:
    found = []
    for target in targets:
        found.append((PLACES, target))
        # If the target is a folder, this is where each source lands.
        for source in sources:
            landing = target.part(target + "/" + re.split(r"[/\\]", source.rstrip("/\\"))[-1])
            landing.globs |= source.globs
            found.append((PLACES, landing))
    return found


def _shown(name: str, command: Command) -> list[Effect]:
    """The effects of a program that is not known: what the line shows, and what else it names."""
    arguments = without_exclusions(command.argv[1:])
    if name == "sed":
        paths = re.findall(r"(?<![a-zA-Z])g?w +([^\s;}]+)", "\n".join(arguments))
        return [(CHANGES, Word(path)) for path in paths]
    program, *rest = without_python(command.argv)
    found = [(CHANGES, word) for word in written(tool_name(program), without_exclusions(rest))]
    named = [*arguments, *(w.part(w.partition("=")[2]) for w in arguments if "=" in w)]
    if name in INTERPRETERS or command.powershell:
        return found + _given_to_interpreter(name, command, named)
    return found + [(NAMES, word) for word in named]


def _given_to_interpreter(name: str, command: Command, named: list[Word]) -> list[Effect]:
    """Its arguments but the script, and each path that its inline code mentions."""
    arguments = command.argv[1:]
    inline = option_values(arguments, ("-c", "-e", "-r", "--eval"))
    if name.endswith("awk"):
        inline, named = arguments, []
    elif name in INTERPRETERS and not inline:
        script = after_options(arguments)[:1]
        named = [word for word in named if not any(word is each for each in script)]
    code = "\n".join([*inline, command.stdin or ""])
    mentioned = map(Word, re.findall(r"""['"]([^'"\n]{1,260})(?=['"])""", code))
    method = name.partition("::")[2]  # of .NET, in PowerShell
    effect = CHANGES if code_writes(code + method) else NAMES
    return [(effect, word) for word in (*named, *mentioned)]


def without_exclusions(arguments: list[Word]) -> list[Word]:
    """The arguments, less the paths that the program is told to leave alone."""
    kept, excluding = [], False
    for word in arguments:
        is_value, excluding = excluding and word[:1] != "-", bool(re.match(_EXCLUDING, word))
        if not (is_value or excluding):
            kept.append(word)
        excluding &= "=" not in word
    return kept


def written(name: str, arguments: list[Word]) -> list[Word]:
    """The arguments that the line shows to be written."""
    pairs = list(zip(["", *arguments], arguments, strict=False))
    found = [word for before, word in pairs if _names_output(name, before, arguments)]
    for word in arguments:
        option, equals, value = word.partition("=")
        if equals and _names_output(name, option, arguments):
            found.append(word.part(value))
    if name == "zip":
        return found + [word for word in arguments if word[:1] != "-"][:1]
    if _changes_operands(name, arguments):
        found += (word for before, word in pairs if not likely_takes_value(before))
    return found


def _names_output(name: str, option: str, arguments: list[Word]) -> bool:
    if name == "tar":
        extracts = "--extract" in arguments or "x" in arguments[0].partition("--")[0]
        creates = "c" in arguments[0].partition("--")[0] and option.endswith("f")
        return option in ("-C", "--directory") if extracts else creates
    own = {"unzip": "-d", "wget": "-P"}.get(name)
    return option == own or bool(re.fullmatch(_OUTPUT, option))


def _changes_operands(name: str, arguments: list[Word]) -> bool:
    if name in _CHANGERS.split() or "inplace" in arguments:
        return True
    options = {word.partition("=")[0] for word in arguments}
    if options & {*_WRITE_OPTIONS, _SHORT_WRITE_OPTIONS.get(name)}:
        return True
    formats = name in _FORMATTERS.split() or any(word in _WRITE_VERBS for word in arguments[:1])
    return formats and not options & _ONLY_LOOKING


def code_writes(code: str) -> bool:
    """Whether inline code has a word that could change a file."""
    return bool(re.search(_WRITING_CODE, code))
