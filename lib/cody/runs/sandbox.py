"""Where untrusted code runs: a copy with its dependencies, an environment, and the walls around.

`Sandbox(...).shell(should_stop)` is all that it takes to run a project's commands in a workspace.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from cody.config.key import outside_secrets, read_key
from cody.config.openings import openings, setup_command
from cody.config.project import load_project
from cody.config.user import Config
from cody.confine.access import BackendName, Confinement, credential_files, own_python_folders
from cody.confine.backends import usual_backends
from cody.confine.environment import isolated_environment
from cody.confine.limits import Limits, machine_memory_mb
from cody.confine.mirrors import certificate_variables, local_mirrors
from cody.confine.probe import NoSandbox, working_backend
from cody.confine.shell import Shell
from cody.confine.toolchains import logins_in, toolchain_paths
from cody.core.errors import CodyError
from cody.core.files import MB
from cody.messages import msg
from cody.proof.subject import Criteria
from cody.runs.dependencies import Dependencies
from cody.runs.folder import RunFolder
from cody.runs.setup import Setup, needs_setup, package_cache, stores_in
from cody.store.environment import Environment
from cody.store.records import Run
from cody.workspace.copy import Workspace
from cody.workspace.history import history_objects
from cody.workspace.mirror import make_mirror, mirror_folder
from cody.workspace.patch import load_patch
from cody.workspace.venvs import PROGRAMS, venvs_in

# Each linked folder is a mount. bubblewrap takes 9,000 arguments, three for each.
MOUNT_LIMIT = 2_500
MOST_DISK_MB = 50_000
_WORD = re.compile(r""""[^"]+"|'[^']+'|[^\s"';&|]+""")


def chosen_backend(config: Config) -> BackendName | None:
    """None if the user has switched the sandbox off. Raises if none works."""
    worker = config.settings.worker
    if worker.sandbox == "required":
        candidates = [worker.sandbox_backend] if worker.sandbox_backend else usual_backends()
        return working_backend(candidates, Path(config.folders.state))
    if names := ", ".join(outside_secrets(config.key_file)):
        why = msg("sandbox.off")
        raise NoSandbox(msg("shared.needs_sandbox", names=names, why=why, file=config.key_file))
    return None


class Sandbox:
    """With a `run`, its own `setup` is used, and its record is told what was built and opened."""

    def __init__(
        self,
        config: Config,
        folder: RunFolder,
        workspace: Workspace,
        temp: Path,
        run: Run | None = None,
    ) -> None:
        self.backend = chosen_backend(config)
        self.workspace, self.temp = workspace, temp
        self._config, self._folder = config, folder
        folder.home.mkdir(exist_ok=True)
        project = load_project(workspace.root, config.folders)
        self._open = openings(config, project)
        self._cache = package_cache(config.folders, workspace.root)
        self._record = record = run.environment if run else Environment()
        self._test_command = (run.test_command if run else project.test) or ""
        criteria = Criteria.of(project, self._test_command)
        self._has_tests = bool(criteria.commands)
        record.setup = record.given_setup or setup_command(config, project)
        self._commands = [*criteria.commands, record.setup or ""]
        if run and run.read_only:
            record.setup, self._has_tests = None, False
        record.ports, record.domains = list(self._open.ports), list(self._open.domains)
        record.read = [str(path) for path in self._open.read]
        self.dependencies = Dependencies(workspace, folder.home)
        self._setup = Setup(record.setup, workspace, self.dependencies) if record.setup else None

    @property
    def pending_setup(self) -> str | None:
        """The command that `shell` will run first, if any."""
        setup = self._setup
        return setup.command if setup and not setup.is_done(on_patch=self._is_allowed()) else None

    def shell(self, should_stop: Callable[[], object]) -> Shell:
        """A confined shell in the copy, with working dependencies. Runs `setup` where it is due.

        The patch must be frozen, and no process may be at work in the copy.
        """
        if self._setup and self.pending_setup:
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            timeout = self._config.settings.worker.setup_timeout_s
            opened = partial(self._setup_shell, should_stop)
            self._setup.run(opened, self._cache, timeout, on_patch=self._is_allowed())
        self.restore()
        if self._has_tests:
            self.dependencies.require_certainty(self._test_command, mirrored=self._is_mirrored)
        return self._shell(self.env, self.confinement(), should_stop)

    def restore(self) -> None:
        """Undo what a worker or a test has done to the dependencies. `shell` does so itself."""
        self.dependencies.restore()
        self._record.setup_needed = needs_setup(self.workspace, self._record.setup)
        self._mirror()

    @property
    def env(self) -> dict[str, str]:
        """For the worker's shell and for the tests."""
        env = self._environment()
        folders = [*map(str, self.dependencies.program_folders()), env.get("PATH", os.defpath)]
        return {**env, "PATH": os.pathsep.join(folders)}

    @property
    def limits(self) -> Limits:
        given, folders = self._config.settings.limits, self._writable
        free_mb = min(shutil.disk_usage(folder).free for folder in folders) // MB
        return Limits(
            memory_mb=given.memory_mb or machine_memory_mb() * 3 // 4,
            processes=given.processes,
            disk_mb=given.disk_mb or min(free_mb // 2, MOST_DISK_MB),
            folders=folders,
        )

    @property
    def readable_folders(self) -> list[Path]:
        """Those of `sandbox.read`."""
        return [folder for folder in self._open.read if folder.is_dir()]

    def confinement(self) -> Confinement | None:
        """The original is hidden even inside what is open: it has files that the copy lacks."""
        if not self.backend:
            return None
        config, workspace = self._config, self.workspace
        own = [Path(config.folders.state), Path(config.folders.config), config.key_file]
        given = [
            self._folder.rules,
            history_objects(workspace),
            *map(Path, self._stores().values()),
        ]
        readable = [*self._borrowed(), *given, *self._open.read]
        withheld = [workspace.root / name for name in workspace.withheld]
        exposed = [path for path in _existing(withheld) if _is_inside(path, _existing(readable))]
        hidden = _existing([*own, *credential_files(), workspace.root, *exposed])
        tools = [it for it in self._toolchains if workspace.root not in (it, *it.parents)]
        return Confinement(
            self.backend,
            writable=self._writable,
            readable=[*readable, *tools, *own_python_folders()],
            hidden=[*hidden, *logins_in(tools)],
            stand_ins={workspace.root: mirror_folder(workspace)} if self._is_mirrored else {},
            ports=self._open.ports,
            domains=self._open.domains,
        )

    @property
    def _writable(self) -> list[Path]:
        return _existing([self.workspace.copy, self._folder.home, self.temp])

    @cached_property
    def _toolchains(self) -> list[Path]:
        root, users = self.workspace.root, self.dependencies.users_venv
        venvs = [*venvs_in(root, self.dependencies.linked), *([users] if users else [])]
        named = [Path(word.strip("\"'")) for word in _WORD.findall(" ".join(self._commands))]
        programs = [*(venv / PROGRAMS / "python" for venv in venvs), *filter(_is_program, named)]
        return [*venvs, *toolchain_paths(self._isolated() | certificate_variables(), programs)]

    @property
    def _is_mirrored(self) -> bool:
        return self.backend == "bubblewrap"

    def _is_allowed(self) -> bool:
        """Whether the user has let `setup` run on the patch as it is now."""
        allowed = self._record.setup_patch
        return allowed is not None and allowed == load_patch(self.workspace).hash

    def _mirror(self) -> None:
        if self._is_mirrored and (confinement := self.confinement()):
            make_mirror(self.workspace, confinement.rights())

    def _setup_shell(self, should_stop: Callable[[], object]) -> Shell:
        self._mirror()
        if confinement := self.confinement():
            readable = [path for path in confinement.readable if self._cache not in path.parents]
            confinement = replace(
                confinement,
                writable=[*confinement.writable, self._cache],
                readable=[*readable, *local_mirrors()],
                network=True,
            )
        return self._shell(self._isolated(), confinement, should_stop)

    def _shell(
        self,
        env: dict[str, str],
        confinement: Confinement | None,
        should_stop: Callable[[], object],
    ) -> Shell:
        copy, tree = self.workspace.copy, self._folder.id
        return Shell(copy, env, confinement, tree, should_stop, limits=self.limits)

    def _isolated(self) -> dict[str, str]:
        passed = self._config.settings.worker.pass_env
        env = isolated_environment(self._folder.home, self.temp, passed)
        key = read_key(self._config.key_file)
        return {name: value for name, value in env.items() if not key or key not in value}

    def _environment(self) -> dict[str, str]:
        env, variables = self._isolated(), self.dependencies.variables() | self._stores()
        if "PYTHONPATH" in variables and "PYTHONPATH" in env:
            variables["PYTHONPATH"] += os.pathsep + env["PYTHONPATH"]
        if self._open.domains:
            variables |= certificate_variables()
        # Python takes a same-sized edit within the second for no edit, and runs the old bytecode.
        variables["PYTHONDONTWRITEBYTECODE"] = "1"
        # Each check gets a new home, in which Go would build its whole library again.
        return {**env, **variables, "GOCACHE": str(self._folder.home / ".cache" / "go-build")}

    def _stores(self) -> dict[str, str]:
        return stores_in(self._cache) if self._setup else {}

    def _borrowed(self) -> list[Path]:
        """The folders of the user's tree that are linked, or that hold the programs in use."""
        root, venv = self.workspace.root, self.dependencies.users_venv
        linked = self.dependencies.linked
        if self.pending_setup:
            linked = []
        elif len(linked) > MOUNT_LIMIT:
            said = msg("setup.too_many_links", n=len(linked), limit=MOUNT_LIMIT)
            raise CodyError(said, code="needs_setup")
        inside = [venv] if venv and root in venv.parents else []
        return [*(root / name for name in linked), *inside, *self._tools_in_root()]

    def _tools_in_root(self) -> Iterator[Path]:
        """Ignored folders of the original that the environment points into, like an active venv."""
        root, copy, shared = self.workspace.root, self.workspace.copy, self.workspace.shared
        for value in self._isolated().values():
            for place in map(Path, value.split(os.pathsep)):
                if root in place.parents and not _is_inside(place, [self._folder.path, self.temp]):
                    below = place.relative_to(root)
                    steps = (at.as_posix() for at in (*reversed(below.parents), below))
                    ignored = [at for at in steps if at in shared or not os.path.lexists(copy / at)]
                    yield from (root / at for at in ignored[:1])


def _is_program(path: Path) -> bool:
    return path.is_absolute() and os.path.isfile(path) and os.access(path, os.X_OK)


def _existing(paths: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(path.resolve() for path in paths if os.path.exists(path)))


def _is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return not {path, *path.parents}.isdisjoint(folders)
