"""Where the gates work: one project, one shell, one deadline."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cody.config.gauntlet import Gauntlet
from cody.config.project import ProjectSettings
from cody.gauntlet.report import CannotJudge
from cody.gauntlet.tools import find_tool, how_to_get, quoted, search_path
from cody.process.environment import without_secrets
from cody.process.shell import Finished, Shell
from cody.workspace.copy import create_workspace
from cody.workspace.dependencies import import_paths
from cody.workspace.removal import remove_folder

COPY_LIMIT_MB = 500


@dataclass(frozen=True)
class Bench:
    settings: Gauntlet
    test_command: str | None
    shell: Shell
    scratch: Path
    share: Sequence[str] = ()  # more ignored folders that a copy needs
    started: float = field(default_factory=time.monotonic)

    @property
    def root(self) -> Path:
        return self.shell.cwd

    def new_folder(self, name: str) -> Path:
        """Empty, so that no report in it can be left over from another run."""
        return Path(tempfile.mkdtemp(prefix=name + "-", dir=self.scratch)).resolve()

    def tool(self, name: str) -> str:
        if program := find_tool(name, self.root, self.shell.env):
            return program
        raise CannotJudge(how_to_get(name))

    def run(self, command: Sequence[str] | str, **variables: str) -> Finished:
        limit = self.settings.timeout_s
        env = {**self.shell.env, "PATH": search_path(self.root, self.shell.env), **variables}
        finished = replace(self.shell, env=env).run(
            command, self.started + limit - time.monotonic()
        )
        if finished.exit_code is None:
            reason = f"stopped before its end; gauntlet.timeout_s is {limit:g}"
            raise CannotJudge(reason, finished.output)
        if finished.could_not_start:
            raise CannotJudge("a program is missing; `cody doctor` names it", finished.output)
        return finished

    def on_a_copy(self) -> Bench:
        """The same bench, on files that may be changed."""
        folder = self.new_folder("copy")
        workspace = create_workspace(
            self.root, folder / "work", folder / "records", limit_mb=COPY_LIMIT_MB, share=self.share
        )
        env = dict(self.shell.env)
        if paths := [*map(str, import_paths(workspace)), *filter(None, [env.get("PYTHONPATH")])]:
            env["PYTHONPATH"] = os.pathsep.join(paths)
        return replace(self, shell=replace(self.shell, cwd=workspace.copy, env=env))


def with_reports(command: str, folder: Path) -> str:
    return command.replace("{reports}", quoted(folder))


@contextlib.contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="cody-gauntlet-", dir=parent)).resolve()
    try:
        yield folder
    finally:
        remove_folder(folder)


@contextlib.contextmanager
def users_bench(root: Path, project: ProjectSettings, settings: Gauntlet) -> Iterator[Bench]:
    """In the user's own tree, with their own rights."""
    # The tools run in sessions of their own, so only unwinding ends them when cody is told to end.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with temporary_folder() as scratch:
            shell = Shell(root, without_secrets())
            yield Bench(settings, project.test, shell, scratch, project.copying.share)
    finally:
        signal.signal(signal.SIGTERM, previous)
