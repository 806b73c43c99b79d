"""Where the gates work: one project, one shell, one deadline."""

from __future__ import annotations

import contextlib
import os
import posixpath
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cody.base.config.gauntlet import Gauntlet
from cody.base.config.project import ProjectSettings
from cody.base.config.work import Copy
from cody.base.core.suites import SuiteResult
from cody.base.messages import msg
from cody.confine.shell import WHOLE_OUTPUT, Finished, Shell
from cody.confine.variables import without_secrets
from cody.environment.imports import import_paths
from cody.environment.links import link_shared, still_linked
from cody.gauntlet.report import CannotJudge
from cody.gauntlet.tools import find_tool, how_to_get, search_path
from cody.suites.executed import Watched
from cody.workspace.copy.built import built_names
from cody.workspace.copy.create import CopyOptions, Workspace, create_workspace
from cody.workspace.copy.removal import temporary_folder
from cody.workspace.git.changes import FileChange
from cody.workspace.git.entries import mode_of, parents, status_within
from cody.workspace.git.listing import project_files
from cody.workspace.git.objects import read_tree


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
            place = self.workspace.place
            files = files_of(replace(self.workspace, place=""), ()) if place else []
            files += (posixpath.join(place, name) for name in self.files)
            workspace = copy_again(self.workspace, files, folder)
        else:
            limits = self.copying
            # These are the user's own tests, and no worker, so encrypted files are open.
            options = CopyOptions(folder / "records", limits.limit_mb, limits.share, (), ["*"])
            workspace = create_workspace(self.root, folder, options)
            link_shared(workspace.root, workspace.copy, workspace.shared)
        env = dict(self.shell.env)
        if self.workspace:  # the variables lead to the worker's copy
            env = {
                name: it.replace(str(self.workspace.copy), str(folder)) for name, it in env.items()
            }
        if paths := [*map(str, import_paths(workspace)), *filter(None, [env.get("PYTHONPATH")])]:
            env["PYTHONPATH"] = os.pathsep.join(paths)
        shell = replace(self.shell, cwd=workspace.cwd, env=env)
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


def files_of(workspace: Workspace, changes: Iterable[FileChange]) -> list[str]:
    start = read_tree(workspace.start.record, workspace.start.commit)
    prefix = f"{workspace.place}/" if workspace.place else ""
    own = [path.removeprefix(prefix) for path in start if path.startswith(prefix)]
    return present(workspace.cwd, {*own, *(change.path for change in changes)})


def present(root: Path, paths: Iterable[str]) -> list[str]:
    return sorted(p for p in paths if (status := status_within(root, p)) and mode_of(status))


def copy_again(workspace: Workspace, files: Iterable[str], folder: Path) -> Workspace:
    # A link in such a place would lead the links to the dependencies out of the folder.
    built = built_names(workspace)
    reserved = {parent for name in (*workspace.shared, *built) for parent in parents(name)}
    for path in present(workspace.copy, {*files} - reserved):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(workspace.copy / path, folder / path, follow_symlinks=False)
    link_shared(workspace.root, folder, still_linked(workspace.shared, built))
    link_shared(workspace.copy, folder, [name for name in built if not (folder / name).exists()])
    return replace(workspace, copy=folder)
