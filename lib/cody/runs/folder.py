"""A run's folder and its lock. The folder is a stored format: later releases must open it."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from cody.core.errors import CodyError
from cody.core.paths import Folders
from cody.store.records import Run
from cody.workspace.copy import Workspace, open_workspace
from cody.workspace.removal import remove_folder

LOCK_PATIENCE = 2  # seconds: those who only look at the lock take it for an instant


class Busy(CodyError):
    """Another process owns the run."""


class RunFolder:
    def __init__(self, folders: Folders, run_id: str) -> None:
        self.id = run_id
        self.path = Path(folders.run(run_id))
        self.task = self.path / "task.md"
        self.log = self.path / "log.jsonl"
        self.cancel = self.path / "cancel"
        self.private = self.path / "private"  # settings, token and conversations
        self.home = self.path / "home"
        self.rules = self.path / "rules"
        self._lock = Path(folders.run_lock(run_id))

    @contextlib.contextmanager
    def owned(self, patience: float = LOCK_PATIENCE) -> Iterator[None]:
        """Whoever holds the lock may change the run, and the OS frees it when they die."""
        self._lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = filelock.FileLock(self._lock)
        try:
            lock.acquire(patience)
        except filelock.Timeout:
            raise Busy(
                f"Run {self.id} is at work. Wait with `cody wait {self.id}`, or cancel it."
            ) from None
        try:
            yield
        finally:
            lock.release()
            if not self.path.exists():
                with contextlib.suppress(OSError):
                    self._lock.unlink()

    def workspace(self, run: Run) -> Workspace:
        if run.kind == "ask":
            raise CodyError(f"{run.id} is an ask, which has no patch. See `cody show {run.id}`.")
        if not run.patch or not os.path.exists(run.patch):
            raise CodyError(f"Run {run.id} has no copy any more, or never had one. Start anew.")
        return open_workspace(self.path)

    @contextlib.contextmanager
    def temp(self) -> Iterator[Path]:
        """Outside the run's folder, since Claude Code ignores a long TMPDIR."""
        try:
            yield Path(tempfile.mkdtemp(prefix=f"cody-{self.id}-")).resolve()
        finally:
            self.remove_temp()

    def remove_temp(self) -> None:
        for folder in Path(tempfile.gettempdir()).glob(f"cody-{self.id}-*"):
            with contextlib.suppress(OSError):
                remove_folder(folder)

    def remove(self) -> None:
        if self.path.exists():
            remove_folder(self.path)
