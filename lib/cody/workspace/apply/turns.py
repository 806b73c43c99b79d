"""Whatever changes one repository takes turns: its files, its commits and its branches."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import psutil

from cody.base.core.errors import Refused
from cody.base.messages import msg
from cody.workspace.git.calls import repository_of, users_git
from cody.workspace.git.stored import short_name


@contextmanager
def turn_to_change(root: Path, locks: Path, on_wait: Callable[[str], object]) -> Iterator[None]:
    """Hold the lock that a repository's projects and worktrees share. Take it before a run's."""
    locks.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = short_name(os.path.normcase(_shared_folder(root).resolve()))
    lock, owner = filelock.FileLock(locks / f"{name}.lock"), locks / f"{name}.pid"
    try:
        lock.acquire(timeout=0.1)
    except filelock.Timeout:
        if _is_ancestor(owner):  # it waits for this process, which would wait for it
            raise Refused(msg("workspace.turn_from_hook", root=root), code="busy") from None
        on_wait(msg("workspace.waits_for_turn", root=root))
        lock.acquire()
    try:
        owner.write_text(str(os.getpid()), encoding="ascii")
        yield
    finally:
        owner.unlink(missing_ok=True)
        lock.release()


def _shared_folder(root: Path) -> Path:
    if not root.is_dir() or not repository_of(root):
        return root
    return root / (users_git(root).line("rev-parse", "--git-common-dir") or "")


def _is_ancestor(owner: Path) -> bool:
    """Whether the lock's owner has started this process by way of git."""
    with suppress(OSError, ValueError, psutil.Error):
        parents = psutil.Process().parents()
        between = parents[: [it.pid for it in parents].index(int(owner.read_bytes()))]
        return any(it.name().startswith("git") for it in between)
    return False
