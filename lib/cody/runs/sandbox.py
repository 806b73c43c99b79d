"""Where untrusted code runs: a copy with its dependencies, an environment, and the walls around.

`Sandbox(...).shell(should_stop)` is all that it takes to run a project's commands in a workspace.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cody.config.key import outside_secrets, read_key
from cody.config.openings import openings, setup_command
from cody.config.project import load_project
from cody.config.user import Config
from cody.core.errors import CodyError
from cody.core.files import write_atomically
from cody.core.text import shell_word
from cody.messages import msg
from cody.process.environment import isolated_environment
from cody.process.mirrors import certificate_variables
from cody.process.sandbox import Confinement, credential_files, why_no_sandbox
from cody.process.shell import Shell
from cody.runs.dependencies import Dependencies
from cody.runs.folder import RunFolder
from cody.runs.setup import Setup, needs_setup, package_cache, stores_in
from cody.store.environment import Environment
from cody.store.records import Run
from cody.workspace.copy import Workspace
from cody.workspace.history import history_objects
from cody.workspace.mirror import make_mirror, mirror_folder
from cody.workspace.patch import load_patch

# Each linked folder is a mount. bubblewrap takes 9,000 arguments, three for each.
MOUNT_LIMIT = 2_500


@dataclass(frozen=True)
class Sandboxes:
    """The worker has Claude Code's sandbox, and the tests have cody's."""

    worker: bool
    tests: bool
    why_not: str | None


def available_sandboxes(config: Config) -> Sandboxes:
    wish = config.settings.worker.sandbox
    why_not = msg("sandbox.off") if wish == "off" else why_no_sandbox()
    tests = why_not is None
    if tests and sys.platform == "linux" and not shutil.which("socat"):
        why_not = msg("sandbox.no_socat")
    if why_not and wish == "required":
        raise CodyError(msg("sandbox.required", cause=why_not), code="no_sandbox")
    if why_not and (names := ", ".join(outside_secrets(config.key_file))):
        refusal = msg("shared.needs_sandbox", names=names, why=why_not, file=config.key_file)
        raise CodyError(refusal, code="no_sandbox")
    return Sandboxes(why_not is None, tests, why_not)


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
        self.sandboxes = available_sandboxes(config)
        self.workspace, self.temp = workspace, temp
        self._config, self._folder = config, folder
        folder.home.mkdir(exist_ok=True)
        project = load_project(workspace.root, config.folders)
        self._open = openings(config, project)
        self._cache = package_cache(config.folders, workspace.root)
        self._record = record = run.environment if run else Environment()
        self._test_command = (run.test_command if run else project.test) or ""
        has_checks = project.trusted and (project.settings.gauntlet or project.settings.checks)
        self._has_tests = bool(self._test_command or has_checks)
        record.setup = record.given_setup or setup_command(config, project)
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
        env = self._with_programs(self._environment())
        return Shell(self.workspace.copy, env, self._test_walls(), self._folder.id, should_stop)

    def restore(self) -> None:
        """Undo what a worker or a test has done to the dependencies. `shell` does so itself."""
        self.dependencies.restore()
        self._record.setup_needed = needs_setup(self.workspace, self._record.setup)
        self._mirror()

    @property
    def env(self) -> dict[str, str]:
        """The worker's environment."""
        env, folders = self._environment(), self.dependencies.program_folders()
        if not self.sandboxes.worker:
            return self._with_programs(env)
        # `claude` itself runs outside the sandbox, so its PATH must hold no folder of the copy.
        if folders:
            script = self._folder.private / "shell.sh"
            first = shell_word(os.pathsep.join(map(str, folders)))
            write_atomically(script, os.fsencode(f'export PATH={first}:"$PATH"\n'))
            env["CLAUDE_ENV_FILE"] = str(script)
        return env

    def worker_walls(self, claude: Path) -> Confinement | None:
        return self._walls(claude.resolve().parent) if self.sandboxes.worker else None

    @property
    def _is_mirrored(self) -> bool:
        return self.sandboxes.tests and sys.platform == "linux"

    def _is_allowed(self) -> bool:
        """Whether the user has let `setup` run on the patch as it is now."""
        allowed = self._record.setup_patch
        return allowed is not None and allowed == load_patch(self.workspace).hash

    def _mirror(self) -> None:
        if self._is_mirrored:
            walls = self._walls()
            make_mirror(self.workspace, [*walls.readable, *walls.hidden])

    def _setup_shell(self, should_stop: Callable[[], object]) -> Shell:
        self._mirror()
        if walls := self._test_walls():
            readable = [path for path in walls.readable if self._cache not in path.parents]
            writable = [*walls.writable, self._cache]
            walls = replace(walls, writable=writable, readable=readable, network=True)
        env = self._isolated()
        return Shell(self.workspace.copy, env, walls, self._folder.id, should_stop)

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

    def _with_programs(self, env: dict[str, str]) -> dict[str, str]:
        folders = [*map(str, self.dependencies.program_folders()), env.get("PATH", os.defpath)]
        return {**env, "PATH": os.pathsep.join(folders)}

    def _stores(self) -> dict[str, str]:
        return stores_in(self._cache) if self._setup else {}

    def _test_walls(self) -> Confinement | None:
        if not self.sandboxes.tests:
            return None
        stand_ins = {self.workspace.root: mirror_folder(self.workspace)}
        return replace(self._walls(), stand_ins=stand_ins, ports=self._open.ports)

    def _walls(self, *programs: Path) -> Confinement:
        """The original is hidden too: it holds the `.env` files that the copy lacks."""
        config, workspace, folder = self._config, self.workspace, self._folder
        own = [Path(config.folders.state), Path(config.folders.config), config.key_file]
        withheld = [workspace.root / name for name in workspace.withheld]
        given = [folder.rules, history_objects(workspace)]
        readable = _existing([*self._borrowed(), *map(Path, self._stores().values()), *given])
        exposed = [path for path in _existing(withheld) if _is_inside(path, readable)]
        hidden = _existing([*own, *credential_files(), workspace.root, *exposed])
        readable += [path for path in programs if _is_inside(path, hidden)]
        writable = _existing([workspace.copy, folder.home, self.temp])
        return Confinement(writable, hidden, readable, domains=self._open.domains)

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
        return [*(root / name for name in linked), *inside, *self._toolchains()]

    def _toolchains(self) -> Iterator[Path]:
        """Ignored folders of the original that the environment points into, like an active venv."""
        root, copy, shared = self.workspace.root, self.workspace.copy, self.workspace.shared
        for value in self._isolated().values():
            for place in map(Path, value.split(os.pathsep)):
                if root in place.parents and not _is_inside(place, [self._folder.path, self.temp]):
                    below = place.relative_to(root)
                    steps = (at.as_posix() for at in (*reversed(below.parents), below))
                    ignored = [at for at in steps if at in shared or not os.path.lexists(copy / at)]
                    yield from (root / at for at in ignored[:1])


def _existing(paths: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(path.resolve() for path in paths if os.path.exists(path)))


def _is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return not {path, *path.parents}.isdisjoint(folders)
