"""What a worker may not do that no prefix rule can say, since it depends on paths."""

from __future__ import annotations

import os

from cody.base.core.findings import BLOCKED, Finding, distinct
from cody.base.core.globs import matches
from cody.base.core.text import one_line
from cody.guards.commands import Ruling
from cody.guards.places import relative, spellings
from cody.guards.shell import split_line
from cody.guards.shell.effects import VAGUE, operands, option_values
from cody.guards.shell.programs import program_name
from cody.guards.touches import NOWHERE, expand, located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypedDict

    from cody.guards.judge import Judgement
    from cody.guards.model import Layer, Policy
    from cody.guards.shell.line import Command, Line, Word
    from cody.workers.protocol import ShellLimits

    class WorkerPolicy(TypedDict):
        role_shell: ShellLimits | None
        policy: Policy  # with the project's folder in the copy as its root
        copy: str
        project: str  # whose verdicts these are
        allowlist: Layer | None
        read_only: bool
        test_command: str | None
        secret_files: list[str]


# Files beside the policy, through which the hook and the supervisor talk.
NOTICE = ".notice"  # a text for the worker, to go with a tool's result
UNLISTED = ".unlisted"  # the commands that only the allowlist stood in the way of
ALLOWLIST = "worker-allowlist"
DENIED_TOOLS = ("WebFetch", "WebSearch", "Agent", "Task", "Workflow", "SendMessage")
SECRETS = (
    ".env",
    ".env.*",
    "!.env.example",
    "!.env.sample",
    "!.env.template",
    "!.env.dist",
    ".secrets",
    "secrets.env",
    ".ssh",
    ".aws",
    ".gnupg",
    ".kube",
    ".netrc",
    ".pypirc",
    ".git-credentials",
    ".credentials.json",
    "id_rsa",
    "id_ed25519",
    "/proc/*/environ",
)
SEARCHERS = ("grep", "egrep", "rg")
# What the allowlist lets pass in a line that is not plain. It judges where they lead itself.
HARMLESS_FEATURES = {"a redirect", "a wildcard", "a comment"}
READING = "reading git and files"
WORKING = f"tests, builds, {READING}, and mkdir, rm and mv in the copy"
RUNS_A_PROGRAM = ("--pre", "--open-files-in-pager", "-O", "--compress-program")


def worker_findings(frozen: WorkerPolicy, judgement: Judgement) -> list[Finding]:
    call, line, copy = judgement.call, judgement.line, _copy_of(frozen)
    if call.tool in DENIED_TOOLS:
        return [Finding(BLOCKED, "worker-tool", f"A worker may not use {call.tool}.")]
    named = list(_named_paths(line, call.cwd)) if line else []
    edited = [edit.source for edit in call.edits]
    findings = list(_secrets([*call.reads, *edited, *named], copy, frozen["secret_files"]))
    if line:
        findings += _disguised(line)
        findings += _beyond_the_role(frozen.get("role_shell"), line)
        findings += _off_the_allowlist(frozen, judgement, line, named)
    return distinct(findings)


def _copy_of(frozen: WorkerPolicy) -> str:
    return frozen.get("copy") or frozen["policy"]["root"]  # format 2 has no "copy"


def unlisted_commands(frozen: WorkerPolicy, judgement: Judgement) -> list[list[str]]:
    """The commands of a line that one more `allow` rule would let through."""
    if not judgement.line or not frozen["allowlist"]:
        return []
    parts = Ruling(judgement.line, [frozen["allowlist"]]).parts
    return [list(part.argv) for part in parts if part.decision is None]


def _beyond_the_role(limits: ShellLimits | None, line: Line) -> Iterator[Finding]:
    if not limits:
        return
    only, commands = limits["only"], [" ".join(command.argv) for command in line.commands]
    for command in commands:
        if _fits(command, limits["never"]) or (only is not None and not _fits(command, only)):
            yield Finding(BLOCKED, "worker-role", f"This role may not run `{one_line(command)}`.")
    if only is not None and (line.written or line.doubt or line.features - HARMLESS_FEATURES):
        yield Finding(BLOCKED, "worker-role", "This role may run only plain commands.")


def _fits(command: str, patterns: list[str]) -> bool:
    from fnmatch import fnmatchcase

    wild = [pattern[:-2] + " *" if pattern.endswith(":*") else pattern for pattern in patterns]
    return any(fnmatchcase(command, it) or command == it.removesuffix(" *") for it in wild)


def _secrets(paths: list[str], copy: str, secret_files: list[str]) -> Iterator[Finding]:
    for path in map(os.path.normpath, paths):
        if _is_secret(path, copy, secret_files):
            name = relative(path, copy) or path
            yield Finding(BLOCKED, "worker-secret", "A worker does not touch secrets.", name)


def _off_the_allowlist(
    frozen: WorkerPolicy, judgement: Judgement, line: Line, named: list[str]
) -> list[Finding]:
    allowlist, test_command = frozen["allowlist"], frozen["test_command"] or ""
    if not allowlist or (judgement.call.command or "").strip() == test_command.strip():
        return []
    reasons = [
        *_unlisted(line, allowlist, test_command, frozen.get("read_only", False)),
        *_outside(judgement, named, _copy_of(frozen)),
    ]
    tests = f" Run the tests with `{test_command}`." if test_command else ""
    return [Finding(BLOCKED, ALLOWLIST, why + tests) for why in reasons[:1]]


def _named_paths(line: Line, cwd: str) -> Iterator[str]:
    for command, folders in located(line, cwd):
        for word in _path_words(command):
            yield from expand(word, folders, command.powershell)
    for word in (*line.loose, *line.written):
        yield from expand(word, [cwd])


def _path_words(command: Command) -> list[Word]:
    name, arguments = program_name(command.argv[0]), command.argv[1:]
    if name in ("echo", "printf", "tr", "cut") or (command.wraps and name != "find"):
        return []
    if name in SEARCHERS:
        patterns = option_values(arguments, ("-e", "--regexp")) or operands(arguments)[:1]
        return [word for word in operands(arguments) if not any(word is p for p in patterns)]
    return operands(arguments, ("-name", "-path"))


def _is_secret(path: str, copy: str, secret_files: list[str]) -> bool:
    # A folder of the copy that is called `.env` is a virtual environment.
    in_environment = relative(path, copy + os.sep + ".env") is not None
    if in_environment and os.path.isdir(os.path.join(copy, ".env")):
        return False
    forms = spellings(path)
    return forms[-1] in secret_files or any(matches(relative(f, copy) or f, SECRETS) for f in forms)


def _disguised(line: Line) -> Iterator[Finding]:
    """Commands that do without arguments what the rules forbid with some."""
    for command in line.commands:
        name, bare = program_name(command.argv[0]), not operands(command.argv[1:])
        if name == "env" and not command.wraps:
            yield Finding(BLOCKED, "worker-secret", "A worker does not list its environment.")
        elif name == "yarn" and bare and "--version" not in command.argv:
            yield Finding(BLOCKED, "worker-install", "`yarn` alone installs; a worker may not.")
    if any(word.startswith(("/dev/tcp/", "/dev/udp/")) for word in (*line.written, *line.loose)):
        yield Finding(BLOCKED, "worker-network", "A worker has no network.")


def _unlisted(line: Line, allowlist: Layer, test_command: str, read_only: bool) -> Iterator[str]:
    listed = READING if read_only else WORKING
    for part in Ruling(line, [allowlist]).parts:
        runs_more = any(word.partition("=")[0] in RUNS_A_PROGRAM for word in part.argv)
        if part.decision != "allow" or runs_more:
            yield f"`{one_line(' '.join(part.argv))}` is not on this run's allowlist: {listed}."
    as_in_tests = set(line.assignments) <= set(split_line(test_command).assignments)
    harmless = HARMLESS_FEATURES | ({"an assignment"} if as_in_tests else set())
    for feature in sorted(line.features - harmless):
        yield f"The line holds {feature}. Write plain commands, joined by && or |."
    if any(word.lower() not in NOWHERE for word in line.written):
        yield "The line redirects into a file. Use the Write tool."
    if line.doubt:
        yield f"The line cannot be judged: {line.doubt}."


def _outside(judgement: Judgement, named: list[str], copy: str) -> Iterator[str]:
    """Shared dependencies are links that leave the copy: they may be read, but not changed."""
    commands = judgement.line.commands if judgement.line else []
    making = any(program_name(command.argv[0]) == "mkdir" for command in commands)
    for touch in judgement.touches:
        if (touch.effect not in VAGUE or making) and not _may_change(touch.path, copy):
            yield f"{os.path.normpath(touch.path)} is not among the files of the copy."
    for path in map(os.path.normpath, named):
        if _is_elsewhere(path, copy) and (making or os.path.exists(path)):
            yield f"{path} lies outside the copy."


def _may_change(path: str, copy: str) -> bool:
    name = _within(os.path.realpath(path), copy)
    return name is not None and not matches(name, ["/.git"])


def _is_elsewhere(path: str, copy: str) -> bool:
    return all(_within(form, copy) is None for form in spellings(path))


def _within(path: str, copy: str) -> str | None:
    """Unlike a protected path, this must not be blind to case where the system is not."""
    inside = (os.path.normcase(path) + os.sep).startswith(os.path.normcase(copy) + os.sep)
    return path[len(copy) + 1 :] if inside else None
