"""The free trial of a project's commands on the start, before anything is spent.

It tells tests that fail for their surroundings, which no worker can mend, from red tests.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.errors import CodyError
from cody.base.core.suites import SuiteResult
from cody.base.core.text import colourless, one_line
from cody.base.messages import msg
from cody.confine.shell import Finished, Shell
from cody.gauntlet.tools import find_tool, how_to_get
from cody.proof.subject import Subject
from cody.suites.running import run_suite

PROBE_S = 5  # a command that lasts this long has found its program
_NEVER_BEGAN = re.compile(r".*: (No module named \S+|[Ss]yntax error.*)")
# Each as the system words it, and not as source code in a traceback would.
_SIGNS = {
    "suites.no_network": re.compile(
        r"Temporary failure in name resolution|Name or service not known|nodename nor servname"
        r"|getaddrinfo (failed|EAI_AGAIN|ENOTFOUND)|[Nn]etwork is unreachable|connect ENETUNREACH"
        r"|Could not resolve host|dial tcp: lookup |Tunnel connection failed|request to .* failed"
        r"|(in|using) offline mode|lookup disabled by GOPROXY=off|--offline was specified"
    ),
    "suites.refused": re.compile(
        r"(\]|:) [Cc]onnection refused|connect ECONNREFUSED|WinError 10061|Connect call failed"
        r"|Failed to connect to \S+ port"
    ),
    "suites.read_only": re.compile(r"(\]|:) [Rr]ead-only file system"),
}
_NOT_FOUND = re.compile(r"No such file|ENOENT|not found|[Cc]an(not|'t) (find|open|cd)|not exist")
_UPWARD_PATH = re.compile(r"[\w./-]{0,200}\.\./[\w./-]+")
_LINES_READ = 2_000


def try_out(subject: Subject) -> None:
    """Raise if a command cannot run here. Failing tests are fine: mending them may be the task."""
    criteria, runner = subject.criteria, subject.runner
    if criteria.gauntlet:
        _try_gates(subject, criteria.gauntlet)
    if line := criteria.test_line:
        run, workspace = runner.run(subject.start, line), runner.workspace
        if (hints := runner.observe(subject.start, line).hints) and not run.result.passed:
            raise _stop(hints[0])
        require_start(line, run.finished)
        require_environment(
            line, run.finished, run.result, workspace.cwd, workspace.root / workspace.place
        )
        runner.confirm(subject.start, line)
    for command in criteria.checks:
        finished = runner.run(subject.start, command).finished
        if _could_not_start(command, finished):
            cause = one_line(finished.output[-300:], 300)
            said = msg("proof.check_cannot_start", command=command, cause=cause)
            raise CodyError(said, code="tests_cannot_run")


def _try_gates(subject: Subject, gauntlet: Gauntlet) -> None:
    runner = subject.runner
    require_gate_tools(gauntlet, runner.shell)
    own_tests = None if subject.criteria.gauntlet_runs_tests else gauntlet.test
    for command in filter(None, (own_tests, *gauntlet.commands)):
        with runner.opened(subject.start) as shell:
            require_start(command, run_suite(shell, command, PROBE_S, runner.scratch).finished)


def require_gate_tools(gauntlet: Gauntlet, shell: Shell) -> None:
    for tool in filter(None, ("jscpd" if gauntlet.duplicates else None, gauntlet.mutants)):
        if not find_tool(tool, shell.cwd, shell.env):
            raise _stop(_missing_tool(tool))


def require_start(command: str, finished: Finished) -> None:
    """Raise if the command, or a plugin that it names, is not there."""
    if "unrecognized arguments: --cov" in finished.output:
        raise _stop(_missing_tool("pytest-cov"))
    if _could_not_start(command, finished):
        cause = one_line(finished.output[-300:], 300)
        raise CodyError(
            msg("suites.cannot_start", cause=cause),
            code="tests_cannot_run",
        )


def require_environment(
    command: str, finished: Finished, result: SuiteResult, copy: Path, root: Path
) -> None:
    """Raise if no test passed, none got as far as an assertion, and the output shows why."""
    if result.ok or result.passed or "AssertionError" in finished.output:
        return
    lines = [line[:500] for line in colourless(finished.output).splitlines()[-_LINES_READ:]]
    for key, sign in _SIGNS.items():
        if line := next(filter(sign.search, reversed(lines)), None):
            raise _stop(msg(key, line=one_line(line, 200)))
    suspects = [command, *filter(_NOT_FOUND.search, lines)]
    if path := next(_paths_outside(suspects, copy, root), None):
        raise _stop(msg("suites.leaves_copy", path=path))


def names_folder(command: str, folder: Path) -> bool:
    spelled = command.replace("\\ ", " ").replace("\\", "/").replace("~", Path.home().as_posix())
    return folder.as_posix().casefold() in spelled.casefold()


def _stop(cause: str) -> CodyError:
    return CodyError(msg("suites.nothing_spent", cause=cause), code="tests_cannot_run")


def _missing_tool(name: str) -> str:
    return msg("suites.missing_tool", how=how_to_get(name))


def _paths_outside(lines: list[str], copy: Path, root: Path) -> Iterator[str]:
    """Paths that lead somewhere from the user's folder, and nowhere from the copy."""
    for line in lines:
        line = line.replace("\\\\", "/").replace("\\", "/")
        for ups, folder in enumerate([copy, *copy.parents[:3]]):
            line = line.replace(f"{folder.as_posix()}/", "../" * ups)
        for path in map(os.path.normpath, _UPWARD_PATH.findall(line)):
            if os.path.exists(root / path) and not os.path.exists(copy / path):
                yield from [path] if path.startswith("..") else []


def _could_not_start(command: str, finished: Finished) -> bool:
    if sys.platform == "win32" and finished.exit_code == 1:
        # cmd.exe says so only in the user's language, and quotes the program's name.
        program = command.split()[0]
        return finished.output.startswith(f"'{program}'") and not shutil.which(program)
    alone = _NEVER_BEGAN.fullmatch(finished.output.strip()[:1_000])
    return finished.could_not_start or (not finished.ok and alone is not None)
