"""Package managers and environment managers, and the tool that a line has them run."""

from __future__ import annotations

from cody.guards.shell.line import Command, Word
from cody.guards.shell.options import operand_starts, pattern_ends
from cody.guards.shell.programs import tool_name, without_python

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The words that stand before the tool, in each way of writing them. `*` is any one operand.
RUNNERS = {
    # Python
    "uv": "run, tool run",
    "hatch": "run, env run",
    "pixi": "run, exec",
    **dict.fromkeys(("poetry", "pipenv", "pdm", "rye", "pipx"), "run"),
    **dict.fromkeys(("conda", "mamba", "micromamba"), "run"),
    **dict.fromkeys(("uvx", "npx", "pnpx", "bunx", "corepack", "cross-env"), ""),
    # JavaScript
    "npm": "exec, x",
    "pnpm": "exec, dlx, recursive exec",
    "yarn": "exec, dlx, workspace * exec, workspaces foreach exec",
    "bun": "x",
    "deno": "x",
    "volta": "run",
    # Ruby, Rust, and any language
    **dict.fromkeys(("bundle", "bundler"), "exec, e"),
    "rvm": "* do, exec",
    "rustup": "run *",
    "direnv": "exec *",
    **dict.fromkeys(("gem", "fnm", "asdf", "pyenv", "rbenv", "nodenv", "goenv"), "exec"),
}
# After these stands a tool, or a script of the project, or one of the program's own verbs.
SHORTHANDS = {
    "pnpm": "",
    "yarn": ", run, workspace *, workspace * run, workspaces foreach, workspaces foreach run",
    "bun": ", run",
    "deno": ", run",
    "nvm": "exec, exec *",
    "go": "run, tool",
    "dotenv": ", run",
    **dict.fromkeys(("cargo", "node", "ruby", "spring"), ""),
}
# Verbs and usual scripts of those programs that share their name with another program.
_OWN_VERBS = "env find info install link login patch ping rm start test tree unlink watch"
_CONTAINERS = "exec *, container exec *, compose exec *, compose run *"


def run_by(command: Command) -> Iterator[Command]:
    """What a runner runs. All but the first reading of its plain forms are `inferred`."""
    argv = without_python(command.argv)
    name, words = tool_name(argv[0]), argv[1:]
    for number, (at, sure) in enumerate(_starts(name, words, RUNNERS)):
        tool = _without_registry(name, words[at:])
        yield _command(tool, inferred=number > 0, sure=sure)
        if " " in tool[0]:  # as in `npm exec -c 'a && b'`
            yield _command([Word("eval"), *tool], sure=sure)
    for at, sure in _starts(name, words, SHORTHANDS):
        if _may_be_a_tool(name, words, at):
            yield _command(_without_registry(name, words[at:]), sure=sure)
    yield from _other_forms(name, words)


def _may_be_a_tool(name: str, words: list[Word], at: int) -> bool:
    if name in ("node", "ruby"):  # any other file is a script, whatever its name
        return "bin/" in words[at].replace("\\", "/") or "-S" in words[:at]
    return words[at] not in _OWN_VERBS.split()


def _other_forms(name: str, words: list[Word]) -> Iterator[Command]:
    if name in ("docker", "podman"):  # a rule may or may not be meant for what runs inside
        inside = _starts(name, words, {name: _CONTAINERS})
        yield from (_command(words[at:], sure=False) for at, _ in inside)
    if "--" not in words[:-1]:
        return
    split = words.index(Word("--"))
    before, after = words[:split], words[split + 1 :]
    if name == "cargo":
        named = (at for at, word in enumerate(before[:-1]) if word in ("--bin", "-p", "--package"))
        yield from (_command([before[at + 1], *after]) for at in named if "run" in before)
    elif name not in RUNNERS and pattern_ends(name, before, [("exec", "run", "x")]):
        yield _command(after)  # the custom of mise, tox, aws-vault and many more


def _starts(name: str, words: list[Word], table: dict[str, str]) -> Iterator[tuple[int, bool]]:
    for form in table[name].split(",") if name in table else ():
        pattern = [[] if word == "*" else [word] for word in form.split()]
        for end, is_sure in sorted(pattern_ends(name, words, pattern).items()):
            yield from ((at, sure and is_sure) for at, sure in operand_starts(name, words, end))


def _without_registry(name: str, argv: list[Word]) -> list[Word]:
    """Take off hatch's `docs:` and Deno's `npm:`. Elsewhere, `a:b` is the name of a script."""
    if name in ("hatch", "deno") and ":" in argv[0][2:]:
        return [Word(argv[0].partition(":")[2]), *argv[1:]]
    return argv


def _command(argv: list[Word], *, inferred: bool = True, sure: bool = True) -> Command:
    command = Command(argv)
    command.inferred, command.sure = inferred, sure
    return command
