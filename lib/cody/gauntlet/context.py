"""Where the gates work: one project, one shell, one deadline."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cody.config.gauntlet import Gauntlet
from cody.config.project import ProjectSettings
from cody.config.work import Copy
from cody.confine.environment import without_secrets
from cody.confine.shell import WHOLE_OUTPUT, Finished, Shell
from cody.core.suites import SuiteResult
from cody.gauntlet.copies import copy_again, present
from cody.gauntlet.report import CannotJudge
from cody.gauntlet.tools import find_tool, how_to_get, search_path
from cody.messages import msg
from cody.suites.executed import Watched
from cody.workspace.copy import CopyOptions, Workspace, create_workspace
from cody.workspace.dependencies import import_paths
from cody.workspace.listing import project_files
from cody.workspace.removal import temporary_folder


@dataclass(frozen=True)
class GateContext:
    settings: Gauntlet
    test_command: str | None
    shell: Shell
    scratch: Path
    files: Sequence[str]  # the project's, as they were before any tool ran
    workspace: Workspace | None = None  # None in the user's own tree
    baseline: SuiteResult | None = None  # of the tests at a run's start
    watched: Sequence[Watched] = ()  # the lines whose running the tests are to record
    copying: Copy = field(default_factory=Copy)
    started: float = field(default_factory=time.monotonic)

    @property
    def root(self) -> Path:
        return self.shell.cwd

    def new_folder(self, name: str) -> Path:
        """Empty, so that no report in it can be left over from another run."""
        if self.scratch.resolve() != self.scratch:
            raise CannotJudge(msg("gauntlet.folder_replaced"))
        return Path(tempfile.mkdtemp(prefix=name + "-", dir=self.scratch))

    def tool(self, name: str) -> str:
        if program := find_tool(name, self.root, self.shell.env):
            return program
        raise CannotJudge(how_to_get(name))

    def run(self, command: Sequence[str] | str, **variables: str) -> Finished:
        limit = self.settings.timeout_s
        env = {**self.shell.env, "PATH": search_path(self.root, self.shell.env), **variables}
        # Python takes an edit of the same size within the second for none, and runs old bytecode.
        env["PYTHONDONTWRITEBYTECODE"] = "1"
        finished = replace(self.shell, env=env, output_kept=WHOLE_OUTPUT).run(
            command, self.started + limit - time.monotonic()
        )
        if finished.exit_code is None:
            reason = finished.passed_limit or msg("gauntlet.timed_out", limit=limit)
            raise CannotJudge(reason, finished.output)
        if finished.could_not_start:
            raise CannotJudge(msg("gauntlet.program_missing"), finished.output)
        return finished

    def on_a_copy(self) -> GateContext:
        """The same context, on files that may be changed."""
        folder = self.new_folder("copy")
        if self.workspace:
            workspace = copy_again(self.workspace, self.files, folder)
        else:
            limits = self.copying
            # These are the user's own tests, and no worker, so encrypted files are open.
            options = CopyOptions(folder / "records", limits.limit_mb, limits.share, (), ["*"])
            workspace = create_workspace(self.root, folder, options)
        env = dict(self.shell.env)
        if self.workspace:  # the variables lead to the worker's copy
            env = {name: it.replace(str(self.root), str(folder)) for name, it in env.items()}
        if paths := [*map(str, import_paths(workspace)), *filter(None, [env.get("PYTHONPATH")])]:
            env["PYTHONPATH"] = os.pathsep.join(paths)
        shell = replace(self.shell, cwd=workspace.copy, env=env)
        return replace(self, shell=shell, files=present(shell.cwd, self.files), workspace=workspace)


@contextlib.contextmanager
def users_context(
    root: Path, project: ProjectSettings, settings: Gauntlet
) -> Iterator[GateContext]:
    """In the user's own tree, with their own rights."""
    with contextlib.ExitStack() as stack:
        # The tools run in sessions of their own, so only unwinding ends them on a SIGTERM.
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, previous)
        scratch = stack.enter_context(temporary_folder())
        shell, files = Shell(root, without_secrets()), project_files(root)
        yield GateContext(settings, project.test, shell, scratch, files, copying=project.copying)
