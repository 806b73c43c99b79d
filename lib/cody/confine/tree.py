"""A process with all that it starts, ended as one on every platform.

A child can leave its parent and its process group, and process ids get reused. So each tree is
marked with a variable that its descendants inherit, and is found by that mark even after the
process that started it has died.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import psutil

from cody.confine import tree_mark

if sys.platform == "win32":
    from cody.confine.job import CREATE_SUSPENDED, job_around

Stream = int | IO[Any]


def _apart(suspended: bool) -> dict[str, Any]:
    """Out of reach of the terminal's Ctrl-C: whoever starts a tree decides how it ends."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        return {"creationflags": flags | (CREATE_SUSPENDED if suspended else 0)}
    return {"start_new_session": True}


def start(
    command: Sequence[str] | str,
    *,
    cwd: Path,
    env: Mapping[str, str],
    tree: str | None = None,
    stdin: Stream = subprocess.DEVNULL,
    stdout: Stream = subprocess.PIPE,
    stderr: Stream = subprocess.STDOUT,
    pass_fds: Sequence[int] = (),
) -> subprocess.Popen[bytes]:
    """Without a `tree` it outlives its caller. A `command` as one string goes to the shell."""
    return subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=cwd,
        env={**env, tree_mark(tree): "1"} if tree else env,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        pass_fds=pass_fds,
        **_apart(suspended=bool(tree)),
    )


@contextlib.contextmanager
def process_tree(
    command: Sequence[str] | str,
    *,
    name: str,
    cwd: Path,
    env: Mapping[str, str],
    pass_fds: Sequence[int] = (),
    **streams: Stream,
) -> Iterator[subprocess.Popen[bytes]]:
    """When the block is left, nothing that the process started is alive."""
    process = None
    with contextlib.ExitStack() as job:
        try:
            # Ctrl-C can come when the process runs and `start` has yet to return.
            process = start(command, cwd=cwd, env=env, tree=name, pass_fds=pass_fds, **streams)
            if sys.platform == "win32":
                job.enter_context(job_around(process.pid))
            yield process
        finally:
            end_tree(name, process)
            if process:
                process.wait()


def end_tree(name: str, root: subprocess.Popen[bytes] | None = None) -> None:
    """Kill every process of the named tree, and return once they are gone."""
    members = _members(name, root)
    if root and sys.platform != "win32" and not _has_lost_its_id(root):
        with contextlib.suppress(OSError):
            os.killpg(root.pid, signal.SIGKILL)
    deadline = time.monotonic() + 10
    while members and time.monotonic() < deadline:
        for member in members:
            with contextlib.suppress(psutil.Error):
                member.kill()
        time.sleep(0.01)
        members = {*filter(_is_alive, members), *_members(name, None)}


def watch_parent() -> Callable[[], bool]:
    """A test of whether the program that started this one still runs."""
    if sys.platform != "win32":
        first = os.getppid()
        return lambda: os.getppid() == first
    # Here an orphan keeps its parent's id, and an environment's python.exe is only a launcher.
    parent = psutil.Process().parent()
    if parent and sys.prefix != sys.base_prefix:
        parent = parent.parent()
    return lambda: parent is not None and _is_alive(parent)


def _has_lost_its_id(root: subprocess.Popen[bytes]) -> bool:
    """Whether a stranger has the id, which is free once the process and its group are gone."""
    return root.returncode is not None and psutil.pid_exists(root.pid)


def _members(name: str, root: subprocess.Popen[bytes] | None) -> set[psutil.Process]:
    mark = tree_mark(name)
    found = set()
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            is_root = root is not None and root.returncode is None and pid == root.pid
            if is_root or mark in process.environ():
                found.add(process)
                found.update(process.children(recursive=True))
    # A command that runs inside the tree must not end itself, or those that wait for it.
    own = psutil.Process()
    return set(filter(_is_alive, found - {own, *own.parents()} if found else ()))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
