"""Where untrusted code runs: the copy, an environment of its own, and the walls around both."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cody.config.key import read_key
from cody.config.user import Config
from cody.core.errors import CodyError
from cody.process.environment import isolated_environment
from cody.process.sandbox import Confinement, credential_files, why_no_sandbox
from cody.process.shell import Shell
from cody.runs.folder import RunFolder
from cody.workspace.copy import Workspace
from cody.workspace.dependencies import import_paths


@dataclass(frozen=True)
class Sandboxes:
    """The worker has Claude Code's sandbox, and the tests have cody's."""

    worker: bool
    tests: bool
    why_not: str | None


def available_sandboxes(config: Config) -> Sandboxes:
    wish = config.settings.worker.sandbox
    why_not = 'worker.sandbox is "off"' if wish == "off" else why_no_sandbox()
    tests = why_not is None
    if tests and sys.platform == "linux" and not shutil.which("socat"):
        why_not = "socat is missing; install the package socat"
    if why_not and wish == "required":
        raise CodyError(f'worker.sandbox is "required", and there is none: {why_not}.')
    return Sandboxes(why_not is None, tests, why_not)


class Sandbox:
    def __init__(self, config: Config, folder: RunFolder, workspace: Workspace, temp: Path) -> None:
        self.sandboxes = available_sandboxes(config)
        self.workspace = workspace
        self.temp = temp
        self._config = config
        self._folder = folder
        folder.home.mkdir(exist_ok=True)
        self.env = self._environment()

    def worker_walls(self, claude: Path) -> Confinement | None:
        return self._walls(claude.resolve().parent) if self.sandboxes.worker else None

    def shell(self, should_stop: Callable[[], object]) -> Shell:
        walls = None
        if self.sandboxes.tests:
            walls = self._walls()
            links = dict(_mirror(self.workspace, Path(), [*walls.readable, *walls.hidden]))
            walls = Confinement(walls.writable, walls.hidden, walls.readable, links)
        return Shell(self.workspace.copy, self.env, walls, self._folder.id, should_stop)

    def _environment(self) -> dict[str, str]:
        passed = self._config.settings.worker.pass_env
        env = isolated_environment(self._folder.home, self.temp, passed)
        # Python takes a same-sized edit within the second for no edit, and runs the old bytecode.
        env["PYTHONDONTWRITEBYTECODE"] = "1"
        if paths := [*map(str, import_paths(self.workspace))]:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [*paths, env.get("PYTHONPATH")]))
        key = read_key(self._config.key_file)
        return {name: value for name, value in env.items() if not key or key not in value}

    def _walls(self, *programs: Path) -> Confinement:
        """The original is hidden too: it holds the `.env` files that the copy lacks."""
        config, workspace, folder = self._config, self.workspace, self._folder
        own = [Path(config.folders.state), Path(config.folders.config), config.key_file]
        shared = [workspace.root / name for name in workspace.shared]
        withheld = [workspace.root / name for name in workspace.withheld]
        readable = _existing([*shared, *self._toolchains(), folder.rules])
        exposed = [path for path in _existing(withheld) if _is_inside(path, readable)]
        hidden = _existing([*own, *credential_files(), workspace.root, *exposed])
        readable += [path for path in programs if _is_inside(path, hidden)]
        return Confinement(_existing([workspace.copy, folder.home, self.temp]), hidden, readable)

    def _toolchains(self) -> Iterator[Path]:
        """Ignored folders of the original that the environment points into, like an active venv."""
        root, copy = self.workspace.root, self.workspace.copy
        for value in self.env.values():
            for place in map(Path, value.split(os.pathsep)):
                if root in place.parents and not _is_inside(place, [self._folder.path, self.temp]):
                    below = place.relative_to(root)
                    steps = (*reversed(below.parents), below)
                    yield from [root / at for at in steps if not os.path.lexists(copy / at)][:1]


def _existing(paths: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(path.resolve() for path in paths if os.path.exists(path)))


def _is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(folder in path.parents or folder == path for folder in folders)


def _mirror(workspace: Workspace, below: Path, mounts: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Links from the original's place to the copy, for editable installs and absolute paths."""
    for entry in sorted((workspace.copy / below).iterdir()):
        original = workspace.root / below / entry.name
        if not any(original in mount.parents or original == mount for mount in mounts):
            yield original, entry
        elif original not in mounts and entry.is_dir() and not entry.is_symlink():
            yield from _mirror(workspace, below / entry.name, mounts)
