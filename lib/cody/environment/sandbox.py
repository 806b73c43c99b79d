"""Where untrusted code runs: a copy with its dependencies, its variables and its confinement."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from cody.base.config.key import outside_secrets, read_key
from cody.base.config.project import Openings, Project, openings
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import MB
from cody.base.messages import msg
from cody.base.store.records import Environment
from cody.confine.access import Confinement, credential_files, own_python_folders
from cody.confine.backends import usual_backends
from cody.confine.limits import Limits, machine_memory_mb
from cody.confine.probe import NoSandbox, working_backend
from cody.confine.shell import Shell
from cody.confine.variables import isolated_environment
from cody.environment.builds import (
    BUILDS,
    build_variables,
    java_packages,
    keep_builds,
    start_builds,
)
from cody.environment.dependencies import Dependencies, make_mirror, mirror_folder
from cody.environment.locks import DependencyChanges, Lock
from cody.environment.mirrors import certificate_variables, local_mirrors
from cody.environment.setup import (
    Scope,
    Setup,
    needs_setup,
    package_cache,
    patched_inputs,
    stores_in,
)
from cody.environment.toolchains import logins_in, toolchain_paths
from cody.environment.venvs import PROGRAMS, venvs_in
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.history import history_objects
from cody.workspace.git.entries import link
from cody.workspace.patch.frozen import load_patch

# Each linked folder is a mount. bubblewrap takes 9,000 arguments, three for each.
MOUNT_LIMIT = 2_500
MOST_DISK_MB = 50_000
User = Literal["worker", "checks", "setup"]  # of the sandbox
_RUNS_OWN = re.compile("copy|home|rules|private|blobs|mirror|built|builds|rebase|rollback")
_WORD = re.compile(r""""[^"]+"|'[^']+'|[^\s"';&|]+""")


def chosen_backend(config: Config) -> str | None:
    """None if the user has switched the sandbox off. Raises if none works."""
    worker = config.settings.worker
    if worker.sandbox == "required":
        candidates = [worker.sandbox_backend] if worker.sandbox_backend else usual_backends()
        return working_backend(candidates, Path(config.folders.state))
    if names := ", ".join(outside_secrets(config.key_file)):
        why = msg("sandbox.off")
        raise NoSandbox(msg("shared.needs_sandbox", names=names, why=why, file=config.key_file))
    return None


@dataclass(frozen=True)
class Needs:
    """What is to run in a copy."""

    commands: Sequence[str] = ()  # the tests first, then the checks and gates
    setup: str | None = None
    setup_patch: str | None = None  # the one patch that `setup` may see
    setup_inputs: Mapping[str, str] = field(default_factory=dict)  # or these files of any other


def open_sandbox(
    config: Config, project: Project, workspace: Workspace, temp: Path, needs: Needs
) -> Sandbox:
    """Choose the back end. Nothing is built or linked until `prepare`."""
    (workspace.folder / "home").mkdir(exist_ok=True)
    return Sandbox(
        config, workspace, temp, needs, openings(config, project), chosen_backend(config)
    )


@dataclass(frozen=True)
class Sandbox:
    config: Config
    workspace: Workspace
    temp: Path
    needs: Needs
    opened: Openings
    backend: str | None

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.workspace, self._home)

    @property
    def pending_setup(self) -> str | None:
        """The command that `prepare` will run, if any."""
        setup = self._setup
        return setup.command if setup and not setup.is_done(self._scope()) else None

    def prepare(self, should_stop: Callable[[], object]) -> Shell:
        """Run `setup` where it is due, link the dependencies, and return a confined shell.

        The patch must be frozen, and no process may be at work in the copy.
        """
        if self._setup and self.pending_setup:
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            timeout = self.config.settings.worker.setup_timeout_s
            opened = partial(self._setup_shell, should_stop)
            self._setup.run(opened, self._cache, timeout, self._scope())
        self.restore()
        for tests in self.needs.commands[:1]:
            self.dependencies.require_certainty(tests, mirrored=self._is_mirrored)
        self._start_builds("checks")
        return self._shell(self._variables("checks"), self.confinement("checks"), should_stop)

    def prepare_worker(self) -> None:
        self.restore()
        self._start_builds("worker")

    def lock(self, lock: Lock, should_stop: Callable[[], object]) -> None:
        """Have the project's tool bring a lock file of the patch up to date, with the network."""
        self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        tool = Setup(lock.locker.lock, self.workspace, self.dependencies)
        timeout = self.config.settings.worker.setup_timeout_s
        try:
            tool.lock(partial(self._setup_shell, should_stop), self._cache, timeout, lock.path)
        finally:
            self.restore()

    def keep_builds(self) -> None:
        """Let later runs begin with what the checks have built. No worker may have run yet."""
        keep_builds(self._builds("checks"), self._cache)

    def restore(self) -> None:
        """Undo what a worker or a test has done to the dependencies."""
        self.dependencies.restore()
        self._mirror()

    def described(self) -> Environment:
        """For the run's record, with the patch as it is now."""
        changes = DependencyChanges(self.workspace, load_patch(self.workspace))
        outdated = changes.manifests if changes.locks and not self.needs.setup else []
        return Environment(
            setup=self.needs.setup,
            setup_needed=needs_setup(self.workspace, self.needs.setup) or outdated,
            new_packages=changes.new_packages,
            ports=[*self.opened.ports],
            domains=[*self.opened.domains],
            read=[*map(str, self.opened.read)],
        )

    @property
    def _home(self) -> Path:
        return self.workspace.folder / "home"

    @property
    def _cache(self) -> Path:
        return package_cache(self.config.folders, self.workspace.root)

    @property
    def _setup(self) -> Setup | None:
        command = self.needs.setup
        return Setup(command, self.workspace, self.dependencies) if command else None

    @property
    def env(self) -> dict[str, str]:
        """For the worker's shell. That of the tests differs only in its build caches."""
        return self._variables("worker")

    def _variables(self, user: User) -> dict[str, str]:
        env = build_variables(self._builds(user), self._cache, self.temp) | self._environment()
        if self.opened.domains:  # packages may be fetched from there
            del env["GOPROXY"], env["CARGO_NET_OFFLINE"]
        folders = [*map(str, self.dependencies.program_folders()), env.get("PATH", os.defpath)]
        return {**env, "PATH": os.pathsep.join(folders)}

    @property
    def limits(self) -> Limits:
        given = self.config.settings.limits
        folders = _existing([*self._writable, self.workspace.folder / BUILDS])
        free_mb = min(shutil.disk_usage(folder).free for folder in folders) // MB
        return Limits(
            memory_mb=given.memory_mb or machine_memory_mb() * 3 // 4,
            processes=given.processes,
            disk_mb=given.disk_mb or min(free_mb // 2, MOST_DISK_MB),
            folders=folders,
        )

    def confinement(self, user: User = "worker") -> Confinement | None:
        """The original is hidden even inside what is open: it has files that the copy lacks."""
        if not self.backend:
            return None
        config, workspace = self.config, self.workspace
        own = [Path(config.folders.state), Path(config.folders.config), config.key_file]
        given = [
            workspace.folder / "rules",
            history_objects(workspace),
            *map(Path, self._stores().values()),
            *java_packages(self._cache),
            *self._neighbours,
        ]
        readable = [*self._borrowed(), *given, *self.opened.read]
        withheld = [workspace.root / name for name in workspace.withheld]
        exposed = [path for path in _existing(withheld) if _is_inside(path, _existing(readable))]
        hidden = _existing([*own, *credential_files(), workspace.root, *exposed])
        tools = [it for it in self._toolchains if workspace.root not in (it, *it.parents)]
        return Confinement(
            self.backend,
            writable=_existing([*self._writable, self._builds(user)]),
            readable=[*readable, *tools, *own_python_folders()],
            hidden=[*hidden, *logins_in(tools)],
            stand_ins={workspace.root: mirror_folder(workspace)} if self._is_mirrored else {},
            ports=self.opened.ports,
            domains=self.opened.domains,
        )

    @property
    def _writable(self) -> list[Path]:
        return _existing([self.workspace.copy, self._home, self.temp])

    def _builds(self, user: User) -> Path:
        return self.workspace.folder / BUILDS / user

    def _start_builds(self, user: User) -> None:
        has_wrapper = any(
            (it / "gradlew").exists() for it in self.workspace.upwards(self.workspace.copy)
        )
        start_builds(self._builds(user), self._cache, has_wrapper=has_wrapper)

    @cached_property
    def _neighbours(self) -> list[Path]:
        """Links beside the copy, so that `../money` leads to that folder, if it is opened."""
        links = []
        for folder in self.opened.read:
            place = self.workspace.copy.parent / folder.name
            is_free = not _RUNS_OWN.fullmatch(folder.name) and not os.path.lexists(place)
            if folder.parent == self.workspace.root.parent and folder.is_dir():
                if is_free:
                    link(folder, place)
                links += [place] if place.resolve() == folder else []
        return links

    @cached_property
    def _toolchains(self) -> list[Path]:
        root, users = self.workspace.root, self.dependencies.users_venv
        venvs = [*venvs_in(root, self.dependencies.linked), *([users] if users else [])]
        named = [
            Path(word.strip("\"'"))
            for word in _WORD.findall(" ".join([*self.needs.commands, self.needs.setup or ""]))
        ]
        programs = [*(venv / PROGRAMS / "python" for venv in venvs), *filter(_is_program, named)]
        return [*venvs, *toolchain_paths(self._isolated() | certificate_variables(), programs)]

    @property
    def _is_mirrored(self) -> bool:
        return self.backend == "bubblewrap"

    def _scope(self) -> Scope:
        """How much of the patch, as it is now, the user has let `setup` see."""
        patch, inputs = self.needs.setup_patch, self.needs.setup_inputs
        if patch is not None and patch == load_patch(self.workspace).hash:
            return "patch"
        is_allowed = inputs and inputs == patched_inputs(self.workspace, self.needs.setup or "")
        return "inputs" if is_allowed else "start"

    def _mirror(self) -> None:
        if self._is_mirrored and (confinement := self.confinement()):
            make_mirror(self.workspace, confinement.rights())

    def _setup_shell(self, should_stop: Callable[[], object]) -> Shell:
        self._mirror()
        if confinement := self.confinement("setup"):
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
        cwd, tree = self.workspace.cwd, self.workspace.folder.name
        return Shell(cwd, env, confinement, tree, should_stop, limits=self.limits)

    def _isolated(self) -> dict[str, str]:
        passed = self.config.settings.worker.pass_env
        env = isolated_environment(self._home, self.temp, passed)
        key = read_key(self.config.key_file)
        return {name: value for name, value in env.items() if not key or key not in value}

    def _environment(self) -> dict[str, str]:
        env, variables = self._isolated(), self.dependencies.variables() | self._stores()
        if "PYTHONPATH" in variables and "PYTHONPATH" in env:
            variables["PYTHONPATH"] += os.pathsep + env["PYTHONPATH"]
        if self.opened.domains:
            variables |= certificate_variables()
        # Python takes a same-sized edit within the second for no edit, and runs the old bytecode.
        variables["PYTHONDONTWRITEBYTECODE"] = "1"
        return {**env, **variables}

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
                if root in place.parents and not _is_inside(
                    place, [self.workspace.folder, self.temp]
                ):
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
