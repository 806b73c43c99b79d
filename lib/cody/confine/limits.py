"""Bounds on the memory, the processes and the disk that one tree of processes may use."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from cody.base.core.files import MB
from cody.base.messages import msg

LOOK_EVERY = 0.2  # seconds
THREADS_FOR_EACH = 16  # the system counts threads, of which a JVM has dozens


@dataclass(frozen=True)
class Limits:
    """Memory is what is in use. Reserved address space, as of the JVM, Go and Node, is free."""

    memory_mb: int
    processes: int
    disk_mb: int
    folders: Sequence[Path]  # those that the tree can write to


def machine_memory_mb() -> int:
    """A container has less than its machine."""
    sizes = [psutil.virtual_memory().total]
    for file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with contextlib.suppress(OSError, ValueError):
            sizes.append(int(Path(file).read_text()))
    return min(sizes) // MB


def watch_limits(limits: Limits | None, pid: int) -> Callable[[], str | None]:
    """Returns a function to call often, which names the limit that the tree has passed."""
    if not limits:
        return lambda: None
    watch = LimitWatch(limits, pid)
    watch.cap_forks()
    return watch.passed


class LimitWatch:
    """Looks at one tree from time to time."""

    def __init__(self, limits: Limits, pid: int) -> None:
        self._limits, self._pid = limits, pid
        self._began, self._last_look = time.time() - 1, time.monotonic()
        self._free = self._free_space()
        self._next_count = limits.disk_mb * MB

    def cap_forks(self) -> None:
        """A fork bomb is quicker than any look, so the system is told to stop it far above."""
        if sys.platform == "linux":
            with contextlib.suppress(psutil.Error, OSError, ValueError):
                running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
                most = running + 1_000 + THREADS_FOR_EACH * self._limits.processes
                psutil.Process(self._pid).rlimit(psutil.RLIMIT_NPROC, (most, most))

    def passed(self) -> str | None:
        """The line that names the limit which the tree has passed, if any."""
        if time.monotonic() - self._last_look < LOOK_EVERY:
            return None
        limits, members = self._limits, self._members()
        passed = None
        if len(members) > limits.processes:
            passed = msg("sandbox.limit_processes", limit=limits.processes)
        elif _uses_more(members, limits.memory_mb * MB):
            passed = msg("sandbox.limit_memory", limit=limits.memory_mb)
        elif self._has_written_more():
            passed = msg("sandbox.limit_disk", limit=limits.disk_mb)
        self._last_look = time.monotonic()
        return passed

    def _members(self) -> list[psutil.Process]:
        try:
            root = psutil.Process(self._pid)
            return [root, *root.children(recursive=True)]
        except psutil.Error:
            return []

    def _free_space(self) -> list[int]:
        return [
            shutil.disk_usage(it).free if os.path.isdir(it) else 0 for it in self._limits.folders
        ]

    def _has_written_more(self) -> bool:
        """Files are counted only once a disk has lost that much, which others may have taken."""
        pairs = zip(self._free, self._free_space(), strict=True)
        lost = sum({before - now for before, now in pairs})
        if lost < self._next_count:
            return False
        limit = self._limits.disk_mb * MB
        written = sum(size for it in self._limits.folders for size in _new_sizes(it, self._began))
        self._next_count = lost + (limit - written) // 2
        return written > limit


def _uses_more(members: Sequence[psutil.Process], limit: int) -> bool:
    """Shared pages count once. That takes longer to learn, so it is asked only past the limit."""

    def sizes(*, exact: bool) -> Iterator[int]:
        for process in members:
            with contextlib.suppress(psutil.Error):
                size = process.memory_info().rss
                if exact and sys.platform == "linux":
                    with contextlib.suppress(psutil.AccessDenied):
                        size = process.memory_full_info().pss
                yield size

    return sum(sizes(exact=False)) > limit and sum(sizes(exact=True)) > limit


def _new_sizes(folder: Path, since: float) -> Iterator[int]:
    for top, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                status = os.lstat(os.path.join(top, name))
                yield status.st_size if max(status.st_mtime, status.st_ctime) > since else 0
