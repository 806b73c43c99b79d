"""Reads past the options of any program, to the words that say what it does.

A line does not show whether an option takes the next word as its value. Where neither the tables
nor the words around it settle that, both readings count, and neither is sure.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    Reading = tuple[int, bool]  # a position among the words, and whether the way there is sure

# The options that are known to take a value. Any other option before git's subcommand takes none.
VALUED = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
    "npm": "--prefix -C -w --workspace --registry --loglevel -p --package",
    "npx": "-p --package -w --workspace",
    "pnpm": "-C --dir -F --filter --package",
    "yarn": "--cwd -p --package",
    "pip": "--python --proxy --cache-dir --log",
    "uv": "--directory --project --config-file --cache-dir -p --python --from --with --package "
    "--extra --group --env-file",
    "uvx": "--from --with -p --python",
    "pdm": "-p --project",
    "cargo": "-C --config --color -Z",
    "docker": "-H --host -c --context --config -l --log-level -p",
    "kubectl": "-n --namespace --context --kubeconfig",
    **dict.fromkeys(("conda", "mamba", "micromamba"), "-n --name -p --prefix"),
    **dict.fromkeys(("make", "go", "poetry"), "-C --directory"),
}
# In any program, how the name of an option with a value ends, and the name of one without.
_NOUNS = """
    account cluster config context cwd dir directory env environment file filter format gemfile
    group host index level location name namespace node output package path port profile project
    python region registry repo spec stack stage subscription tag target timeout token url with zone
"""
_SWITCHES = """
    q v y active bun debug dev dry-run exact force frozen global help insecure isolated json locked
    offline parallel quiet recursive silent trace verbose yes
"""
_SWITCH_STARTS = ("no-", "non-", "all-")


def is_option(word: str) -> bool:
    """Also what stands among options: `+nightly`, make's `ENV=prod` and RubyGems' `_2.4_`."""
    name, equals, value = word.partition("=")
    is_setting = bool(equals) and name.isidentifier() and value[:1] != "="  # unlike `ruff==1`
    is_version = word[:1] == word[-1:] == "_" and word[1:2].isdigit()
    return word.startswith(("-", "+")) or is_version or is_setting


def likely_takes_value(option: str) -> bool:
    return option.startswith("--") and option.rpartition("-")[2] in _NOUNS.split()


def _takes_value(program: str, words: Sequence[str], at: int) -> bool | None:
    """Whether the option at this position takes the next word. None if that is not known."""
    option, name = words[at], words[at].lstrip("-")
    if option in VALUED.get(program, "").split():
        return True
    is_whole = option[0] != "-" or not name.replace("-", "").isalpha()  # as in `-j4` and `--a=b`
    if is_whole or at + 1 == len(words) or words[at + 1].startswith("-"):
        return False
    is_switch = name in _SWITCHES.split() or name.startswith(_SWITCH_STARTS)
    return False if is_switch and not words[at + 1].isdigit() else None


def _could_be_a_verb(word: str) -> bool:
    return word[:1].isalpha() and word.islower() and word.replace("-", "").isalnum()


def _steps(program: str, words: Sequence[str], at: int) -> list[Reading]:
    """Where the reading goes on after an option."""
    takes_value = _takes_value(program, words, at)
    if takes_value is not None:
        return [(at + 1 + takes_value, True)]
    has_other_verb = any(map(_could_be_a_verb, words[at + 2 : at + 3]))
    is_value = likely_takes_value(words[at]) or not _could_be_a_verb(words[at + 1])
    return [(at + 1, not has_other_verb), (at + 2, is_value)]


def pattern_ends(
    program: str, words: Sequence[str], pattern: Sequence[Sequence[str]]
) -> dict[int, bool]:
    """Each position at which the pattern can end, if options may stand before any of its words.

    With it, whether that reading is sure. An empty list of alternatives stands for any operand.
    """
    ends: dict[int, bool] = {}
    pending, seen = [(0, 0, True)], set()
    while pending:
        state = at, matched, sure = pending.pop()
        if matched == len(pattern):
            ends[at] = sure or ends.get(at, False)
        elif at < len(words) and state not in seen:
            seen.add(state)
            pending += _next_states(program, words, pattern, state)
    return ends


def _next_states(
    program: str,
    words: Sequence[str],
    pattern: Sequence[Sequence[str]],
    state: tuple[int, int, bool],
) -> Iterator[tuple[int, int, bool]]:
    at, matched, sure = state
    if words[at] in pattern[matched] or not (pattern[matched] or is_option(words[at])):
        yield at + 1, matched + 1, sure
    if not is_option(words[at]):
        return
    if program == "git" and not matched:
        yield at + 1 + (words[at] in VALUED["git"].split()), matched, sure
        return
    is_long = len(pattern) - matched > 1  # two more words of a pattern are no coincidence
    for step, is_sure in _steps(program, words, at):
        yield step, matched, sure and (is_sure or is_long)


def operand_starts(program: str, words: Sequence[str], at: int) -> Iterator[Reading]:
    """Each word that can be the first operand after the options from `at` on."""
    sure = True
    while at < len(words) and is_option(words[at]) and words[at] != "--":
        takes_value = _takes_value(program, words, at)
        if takes_value is None:
            likely = likely_takes_value(words[at])
            yield at + 1, sure and not likely
            sure = sure and (likely or not _could_be_a_verb(words[at + 1]))
        at += 1 if takes_value is False else 2
    at += "--" in words[at : at + 1]
    if at < len(words):
        yield at, sure
