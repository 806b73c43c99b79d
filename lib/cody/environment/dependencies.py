"""The dependencies in a copy: those linked from the user's tree, and those that `setup` built."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.environment.imports import (
    VENV_NAMES,
    copied_packages,
    imports_in,
    linked_imports,
    users_venv_for,
)
from cody.environment.installs import Doubt, site_folders
from cody.environment.links import link_shared, still_linked
from cody.environment.venvs import PROGRAMS, layer_venv, prefer_source, venvs_in
from cody.workspace.copy.built import built_names, built_snapshot
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.git.entries import is_folder, status_of, status_within
from cody.workspace.git.ignoring import VERSION_FILES
from cody.workspace.git.stored import explained
from cody.workspace.patch.frozen import load_patch

# tox installs the project before each run. From a wheel, that needs no network.
TOX_WHEELS = ";".join(
    f"{table}.package=wheel" for table in ("testenv", "env_run_base", "tool.tox.env_run_base")
)
_NODE_INSTALL = re.compile(r"\b(npm|pnpm|yarn|bun) +(install|ci|i)\b")
_PYTHON_INSTALL = re.compile(r"\b(pip3?|poetry|pdm|pipenv) +(install|sync)\b|setup\.py +develop")


class Dependencies:
    """`home` is the run's own home folder, which holds the layer over an outside environment."""

    def __init__(self, workspace: Workspace, home: Path) -> None:
        self._workspace, self._copy = workspace, workspace.copy
        self._near = workspace.upwards(workspace.copy)
        self._outside_layer = home / ".venv"
        self.users_venv = users_venv_for(workspace)

    @property
    def linked(self) -> list[str]:
        """The user's files and folders that the copy has links to."""
        names = still_linked(self._workspace.shared, built_names(self._workspace))
        return [name for name in names if name.rpartition("/")[2] not in VERSION_FILES]

    def remove(self, names: list[str]) -> None:
        for name in names:
            if status_within(self._copy, name):
                remove_folder(self._copy / name)

    def restore(self) -> None:
        """Put all back as it was at the start, whatever has been done in the copy."""
        workspace, built = self._workspace, built_names(self._workspace)
        patched = load_patch(workspace).after if built else {}
        linked = still_linked(workspace.shared, built)
        with explained(msg("setup.doing_restore")):
            self.remove([name for name in workspace.shared if name not in built])
            link_shared(workspace.root, self._copy, linked)
            kept = [name for name in built if name not in patched]
            if kept:
                built_snapshot(workspace).restore(kept)
            for venv in venvs_in(self._copy, kept):
                prefer_source(venv, self._copy)
            remove_folder(self._outside_layer)
            if self.users_venv and self._main_venv() == self._outside_layer:
                layer_venv(self.users_venv, self._outside_layer, workspace.root, self._copy)

    def program_folders(self) -> list[Path]:
        """What goes first on PATH, as if the user had activated the environment."""
        venv = self._main_venv()
        tools = [folder / "node_modules" / ".bin" for folder in self._near]
        return [*([venv / PROGRAMS] if venv else []), *filter(Path.is_dir, tools)]

    def variables(self) -> dict[str, str]:
        """They have the runners use what is there, and the tests import the copy."""
        variables = {}
        if paths := self._imports()[0]:
            variables["PYTHONPATH"] = os.pathsep.join(map(str, paths))
        if venv := self._main_venv():
            variables["VIRTUAL_ENV"] = str(venv)
        if venv == self._outside_layer and not self._has(".venv"):
            variables["UV_PROJECT_ENVIRONMENT"] = str(venv)
        if venv or venvs_in(self._copy, [*self.linked, *built_names(self._workspace)]):
            variables["UV_NO_SYNC"] = "1"
        if self._has(".tox"):
            variables["TOX_OVERRIDE"] = TOX_WHEELS
        if self._has("node_modules/.pnpm"):
            variables["pnpm_config_verify_deps_before_run"] = "false"
            variables["npm_config_manage_package_manager_versions"] = "false"
        return variables

    def require_certainty(self, test_command: str, *, mirrored: bool) -> None:
        """Raise unless the tests will import the copy, and leave the user's environment alone.

        Where the copy is `mirrored`, the sandbox shows it in the original's place.
        """
        if step := self._install_step(test_command):
            raise CodyError(msg("setup.test_installs", step=step), code="needs_setup")
        copied = [it for name in self.linked for it in copied_packages(self._copy / name)]
        for kind, name in (*self._imports()[1], *copied):
            if kind != "renamed" or not mirrored:
                fix = msg("setup.fix_editable" if self._built_venvs() else "setup.fix_set")
                raise CodyError(msg(f"setup.doubt_{kind}", name=name, fix=fix), code="needs_setup")

    def _has(self, name: str) -> bool:
        return any((folder / name).exists() for folder in self._near)

    def _built_venvs(self) -> list[Path]:
        names = [name for name in built_names(self._workspace) if not name.endswith(".tox")]
        return venvs_in(self._copy, names)

    def _main_venv(self) -> Path | None:
        built = [venv for venv in self._built_venvs() if venv.parent in self._near]
        if built or not self.users_venv:
            return min(built, key=lambda venv: venv.name not in VENV_NAMES, default=None)
        mine = self.users_venv.resolve()
        same = (name for name in self.linked if (self._workspace.root / name).resolve() == mine)
        return next((self._copy / name for name in same), self._outside_layer)

    def _imports(self) -> tuple[list[Path], list[Doubt]]:
        paths, doubts = linked_imports(self._workspace)
        if sites := [site for venv in self._built_venvs() for site in site_folders(venv)]:
            own, doubts = imports_in(sites, self._copy, self._copy)
            paths = list(dict.fromkeys([*own, *paths]))
        return paths, doubts

    def _install_step(self, command: str) -> str | None:
        has_packages = any(name.endswith("node_modules") for name in self.linked)
        found = _NODE_INSTALL.search(command) if has_packages else None
        # On Windows, a program that uv has installed still starts the user's own Python.
        is_layered = self._main_venv() and sys.platform != "win32"
        found = found or (
            None if is_layered or self._built_venvs() else _PYTHON_INSTALL.search(command)
        )
        return found[0] if found and "venv" not in command else None


def mirror_folder(workspace: Workspace) -> Path:
    return workspace.folder / "mirror"


def make_mirror(workspace: Workspace, mounts: Iterable[Path]) -> None:
    """The places of `mounts` are left free."""
    root, mirror = workspace.root, mirror_folder(workspace)
    free = {mount.relative_to(root) for mount in mounts if root in mount.parents}
    above = {parent for mount in free for parent in mount.parents}
    remove_folder(mirror)
    waiting = [Path()]
    while waiting:
        folder = waiting.pop()
        (mirror / folder).mkdir()
        for path in {folder / name for name in os.listdir(workspace.copy / folder)} - free:
            if path not in above:
                (mirror / path).symlink_to(workspace.copy / path)
            elif is_folder(status_of(workspace.copy / path)):
                waiting.append(path)
