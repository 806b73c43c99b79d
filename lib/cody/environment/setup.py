"""Runs the project's `setup` command in a copy, with the network, and keeps what it built.

It runs on the user's own files. A worker's patch could make it do anything, so it sees one only
when the user has allowed that very patch.
"""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.files import MB
from cody.base.core.paths import Folders
from cody.base.core.text import colourless
from cody.base.messages import joined, msg
from cody.base.store.records import Environment
from cody.confine.closed import closed_paths
from cody.confine.shell import Shell
from cody.environment.builds import java_variables
from cody.environment.dependencies import TOX_WHEELS, Dependencies
from cody.environment.mirrors import copy_mirror_files, mirror_variables
from cody.environment.venvs import PROGRAMS, base_python_folder
from cody.workspace.copy.built import Built, built_names, forget_built, keep_built, load_built
from cody.workspace.copy.create import DESCRIPTION, Workspace, open_workspace
from cody.workspace.copy.manifests import is_manifest
from cody.workspace.copy.removal import remove_folder
from cody.workspace.git.entries import PLAIN, Entry, is_plain_file
from cody.workspace.git.ignoring import VERSION_FILES
from cody.workspace.git.objects import Blobs, read_tree
from cody.workspace.git.stored import explained, short_name
from cody.workspace.patch.frozen import freeze, load_patch, reset_copy, under_test, write_changes

# What `setup` sees: the user's files, those with the patch's dependency files, or all of the patch.
Scope = Literal["start", "inputs", "patch"]
_DEPENDENCY_FILE = re.compile(
    r"(?i)(^|/)(package\.json|pyproject\.toml|setup\.(py|cfg)|tox\.(ini|toml)|Pipfile|Gemfile"
    r"|go\.(mod|sum)|Cargo\.toml|composer\.json|pom\.xml|build\.gradle(\.kts)?|pnpm-workspace\.yaml"
    r"|[^/]*[.-]lock(\.json|\.yaml|b)?|([^/]*requirements|constraints)[^/]*(/[^/]*)?\.(txt|in))$"
)
_NO_SUCH_PACKAGE = re.compile(
    r"No module named|Cannot find (module|package)|Failed to (load url|resolve import)"
    r"|no required module provides|no matching package|unresolved import|missing go.sum entry"
    r"|command not found|: not found"
)
_BARE_PIP = re.compile(r"(^|[;&|] *)(python3? -m |py -m |uv )?pip3? (install|sync)\b")
_OWN_PLACE = re.compile(r"venv|virtualenv|--target\b| -t ")
# Below the cache's home. Tools read these when they run, so the tests get them too, read-only.
_STORES = {
    "CARGO_HOME": ".cargo",
    "GOMODCACHE": "go-modules",
    "COREPACK_HOME": "corepack",
    "PLAYWRIGHT_BROWSERS_PATH": "browsers",
    "UV_PYTHON_INSTALL_DIR": "pythons",
    "YARN_GLOBAL_FOLDER": "yarn",
}
_CACHES = {
    "XDG_CACHE_HOME": ".cache",
    "PIP_CACHE_DIR": ".cache/pip",
    "UV_CACHE_DIR": ".cache/uv",
    "POETRY_CACHE_DIR": ".cache/pypoetry",
    "npm_config_cache": ".npm",
}
_FIXED = {
    "CI": "1",  # nobody can answer a question
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "POETRY_KEYRING_ENABLED": "false",
    "PIPENV_VENV_IN_PROJECT": "1",
    "TOX_OVERRIDE": TOX_WHEELS,
    "UV_LINK_MODE": "copy",  # through a hard link, a worker could change the cache
}
_PNPM = ("npm_config_", "pnpm_config_")
_ACTIVE = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONDONTWRITEBYTECODE")
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")


def needs_setup(workspace: Workspace, command: str | None) -> list[str]:
    """The dependency files that the patches have changed since `setup` ran. Empty without one."""
    if not command:
        return []
    built = load_built(workspace)
    then, now = built.inputs if built else {}, patched_inputs(workspace, command)
    return sorted(path for path in {*then, *now} if then.get(path) != now.get(path))


def lacks_a_package(environment: Environment, test_output: str) -> bool:
    """Whether tests seem to have failed for a dependency that the patch adds."""
    return bool(environment.setup_needed and _NO_SUCH_PACKAGE.search(test_output))


def package_cache(folders: Folders, root: Path) -> Path:
    """Each project has its own, so that no project's `setup` can spoil another's."""
    return Path(folders.state, "packages", short_name(root))


def drop_unused_caches(folders: Folders) -> None:
    """Delete the package caches of projects that have no run left."""
    caches = set(Path(folders.state).glob("packages/*"))
    for file in Path(folders.runs).glob(f"*/{DESCRIPTION}") if caches else ():
        with contextlib.suppress(CodyError):
            caches.discard(package_cache(folders, open_workspace(file.parent).root))
    for cache in caches:
        remove_folder(cache)


def patched_inputs(workspace: Workspace, command: str) -> dict[str, str]:
    """The files that `setup` reads and that differ from the user's, with their ids."""
    return {path: it.blob if it else "" for path, it in _inputs(workspace, command).items()}


def _inputs(workspace: Workspace, command: str) -> dict[str, Entry | None]:
    patch, words = load_patch(workspace), re.split(r"""[\s"';&|=]+(?:\./)?""", f" {command}")
    named = {posixpath.join(workspace.place, word) for word in words}
    before: dict[str, Entry] = dict(patch.before)
    after: dict[str, Entry] = dict(patch.after)
    if workspace.base != workspace.start.commit:
        before = read_tree(workspace.start.record, workspace.base)
        start = read_tree(workspace.start.record, workspace.start.commit)
        after = {path: it for path, it in start.items() if path not in patch.before} | after
    changed = (path for path in {*before, *after} if before.get(path) != after.get(path))
    return {it: after.get(it) for it in changed if it in named or _DEPENDENCY_FILE.search(it)}


def stores_in(cache: Path) -> dict[str, str]:
    """The variables that lead to what `setup` has downloaded for tools that need it later."""
    filled = (name for name, folder in _STORES.items() if any((cache / folder).glob("*/*")))
    return {name: str(cache / _STORES[name]) for name in filled}


class Setup:
    def __init__(self, command: str, workspace: Workspace, dependencies: Dependencies) -> None:
        self.command, self._workspace, self._dependencies = command, workspace, dependencies

    def is_done(self, scope: Scope) -> bool:
        built = load_built(self._workspace)
        if built is None or built.command != self.command:
            return False
        if scope == "inputs":
            return built.inputs == patched_inputs(self._workspace, self.command)
        return scope == "start" or built.patch == load_patch(self._workspace).hash

    def run(self, shell: Callable[[], Shell], cache: Path, timeout: float, scope: Scope) -> None:
        """Build anew. `shell` gives the open shell, once the copy has the files to build from."""
        workspace = self._workspace
        built = Built(
            command=self.command,
            start=workspace.start.commit,
            patch=load_patch(workspace).hash if scope == "patch" else None,
            names=[],
            inputs={} if scope == "start" else patched_inputs(workspace, self.command),
        )
        with under_test(workspace), explained(msg("setup.doing_setup")):
            self._dependencies.remove([*built_names(workspace), *workspace.shared])
            forget_built(workspace)
            fault_point("setup.cleared")
            files = self._lay_out(scope)
            opened = self._online(shell(), cache)
            for command in self._commands(opened):
                self._run_one(opened, command, timeout)
            fault_point("setup.ran")
            keep_built(workspace, built, files)

    def lock(self, shell: Callable[[], Shell], cache: Path, timeout: float, path: str) -> None:
        """Run the command on the start and the patch's manifests, and add its lock file."""
        workspace, patch = self._workspace, load_patch(self._workspace)
        folder, is_go = posixpath.dirname(path), path.endswith("go.sum")
        # Go finds what a module needs in its source, and runs none of it.
        seen = [it for it in patch.paths if is_manifest(it) or (is_go and it.endswith(".go"))]
        written = [path, posixpath.join(folder, "go.mod")] if is_go else [path]
        blobs = Blobs(workspace.folder)
        with under_test(workspace, seen), explained(msg("setup.doing_setup")):
            self._dependencies.remove([*built_names(workspace), *workspace.shared])
            self._copy_settings()
            opened = self._online(replace(shell(), cwd=workspace.copy / folder), cache)
            self._run_one(opened, self.command, timeout)
            fault_point("lock.made")
            made = [it for it in written if is_plain_file(workspace.copy, it)]
            entries = {it: blobs.keep(workspace.copy / it, PLAIN) for it in made}
        write_changes(workspace, (), entries)
        freeze(workspace)

    def _lay_out(self, scope: Scope) -> set[str]:
        """Put the files to build from in the copy, with no link to the user's, and name them."""
        workspace, patch = self._workspace, load_patch(self._workspace)
        if scope != "patch":
            inputs = _inputs(workspace, self.command) if scope == "inputs" else {}
            workspace = replace(workspace, start=replace(workspace.start, commit=workspace.base))
            users = read_tree(workspace.start.record, workspace.base)
            before = {path: users[path] for path in inputs if path in users}
            after = {path: entry for path, entry in inputs.items() if entry}
            patch = replace(patch, before=before, after=after, ignored=[])
            reset_copy(workspace, patch)
        self._copy_settings()
        start = read_tree(workspace.start.record, workspace.start.commit)
        return start.keys() - patch.before.keys() | patch.after.keys()

    def _copy_settings(self) -> None:
        """Such as an ignored .npmrc."""
        workspace = self._workspace
        for name in workspace.shared:
            source, place = workspace.root / name, workspace.copy / name
            is_small_file = source.is_file() and source.stat().st_size < MB
            is_near = place.parent in workspace.upwards(workspace.copy)
            if is_small_file and is_near and place.name not in VERSION_FILES:
                shutil.copy(source, place)

    def _online(self, shell: Shell, cache: Path) -> Shell:
        copy_mirror_files(cache)
        return replace(shell, env=self._environment(dict(shell.env), cache))

    def _path(self, inherited: str) -> str:
        """An active environment's tools stay within reach, but its Python gives way to its base."""
        active = self._dependencies.users_venv if "VIRTUAL_ENV" in os.environ else None
        first = [self._workspace.cwd / ".venv" / PROGRAMS, active and base_python_folder(active)]
        return os.pathsep.join(map(str, filter(None, [*first, inherited])))

    def _environment(self, env: dict[str, str], cache: Path) -> dict[str, str]:
        env = {name: value for name, value in env.items() if name not in _ACTIVE}
        env["PATH"] = self._path(env.get("PATH", os.defpath))
        env |= {name: str(cache) for name in _HOMES if name in env}
        env |= {name: str(cache / folder) for name, folder in (_STORES | _CACHES).items()}
        env |= java_variables(cache, Path(env["TMPDIR"]))
        if "pnpm" in self.command or (self._workspace.copy / "pnpm-lock.yaml").exists():
            settings = {"store_dir": str(cache / "pnpm"), "package_import_method": "clone-or-copy"}
            env |= {prefix + name: settings[name] for prefix in _PNPM for name in settings}
        if not _OWN_PLACE.search(self.command):
            env["PIP_REQUIRE_VIRTUALENV"] = "1"
        return env | mirror_variables() | _FIXED

    def _commands(self, shell: Shell) -> list[str | list[str]]:
        """A bare `pip install` gets an environment in the copy to install into."""
        if not _BARE_PIP.search(self.command) or _OWN_PLACE.search(self.command):
            return [self.command]
        names = ("python", "python3", "py")
        found = (shutil.which(name, path=shell.env["PATH"]) for name in names)
        return [[next(filter(None, found), names[0]), "-m", "venv", ".venv"], self.command]

    def _run_one(self, shell: Shell, command: str | list[str], timeout: float) -> None:
        finished = shell.run(command, timeout)
        if finished.ok:
            return
        shown = command if isinstance(command, str) else " ".join(command)
        said: str = msg("setup.failed", command=shown, code=str(finished.exit_code))
        if finished.exit_code is None:
            too_slow = msg("setup.too_slow", command=shown, seconds=f"{timeout:g}")
            said = finished.passed_limit or too_slow
        last_lines = [line[:300] for line in colourless(finished.output).strip().splitlines()[-12:]]
        hints = closed_paths(finished.output, shell.confinement)
        raise CodyError(joined("\n", [said, *last_lines, *hints]), code="setup_failed")
