"""Locks the dependencies that a patch changes, and notes the user's word on installing them."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable

from cody.base.store.records import Run
from cody.confine.shell import quoted_for_shell
from cody.environment.locks import DependencyChanges
from cody.environment.sandbox import Sandbox
from cody.environment.setup import patched_inputs
from cody.runs.folder import record_patch
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.manifests import is_lock_file, is_manifest
from cody.workspace.git.stored import load, save
from cody.workspace.patch.frozen import load_patch

_LOCKED = "locked.json"  # in a run's folder: the dependency files as they were last locked


def changes_of(workspace: Workspace) -> DependencyChanges:
    return DependencyChanges(workspace, load_patch(workspace))


def lock_packages(
    run: Run, sandbox: Sandbox, should_stop: Callable[[], object], *, is_allowed: bool = False
) -> None:
    """Bring the patch's lock files up to date. Raises CodyError with the tool's own words.

    Unless the user has read the patch and so it `is_allowed`, it may only name packages.
    """
    workspace = sandbox.workspace
    changes = changes_of(workspace)
    if not changes.locks or _is_locked(workspace) or not (changes.are_plain or is_allowed):
        return
    for lock in changes.locks:
        sandbox.lock(lock, should_stop)
        record_patch(run, load_patch(workspace))
    save(workspace.folder / _LOCKED, _dependency_files(workspace))


def may_install_unasked(run: Run, sandbox: Sandbox) -> bool:
    """With `--install-packages`, if `setup` would see only new packages and cody's locks."""
    workspace = sandbox.workspace
    changes = changes_of(workspace)
    if not (run.terms.install_packages and changes.manifests and changes.are_plain):
        return False
    locks = {lock.path for lock in changes.locks} if _is_locked(workspace) else set()
    inputs = patched_inputs(workspace, sandbox.needs.setup or "")
    is_new = inputs != run.terms.setup_inputs
    can_install = bool(locks if changes.locks else sandbox.needs.setup)
    return is_new and can_install and inputs.keys() <= {*changes.manifests, *locks}


def allow_setup(run: Run, workspace: Workspace, command: str | None) -> str | None:
    """Let `setup` see the patch's dependency files. Without a command, the lock file's is used."""
    if not command and (command := _install_command(workspace)):
        run.amend(setup=command)
    run.amend(setup_inputs=patched_inputs(workspace, command or ""))
    return command


def _install_command(workspace: Workspace) -> str | None:
    steps = []
    for lock in changes_of(workspace).locks:
        way = os.path.relpath(workspace.copy / posixpath.dirname(lock.path), workspace.cwd)
        install = lock.locker.install
        steps.append(install if way == "." else f"(cd {quoted_for_shell(way)} && {install})")
    return " && ".join(steps) or None


def _is_locked(workspace: Workspace) -> bool:
    file = workspace.folder / _LOCKED
    return file.exists() and load(file) == _dependency_files(workspace)


def _dependency_files(workspace: Workspace) -> dict[str, str]:
    after = load_patch(workspace).after
    files = {path: it.blob for path, it in after.items() if is_manifest(path) or is_lock_file(path)}
    return {"": workspace.start.commit, **files}
