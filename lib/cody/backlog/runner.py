"""The queue's runner: a process that holds a lock, and starts tasks until a limit ends it."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cody.backlog.scheduler import Scheduler
from cody.base.core.files import is_held, stamp
from cody.base.core.paths import Folders
from cody.base.store.queue import Batch
from cody.base.store.records import Run
from cody.runs.recovery import recover
from cody.runs.services import Services

POLL_SECONDS = 0.25
LOOK_ANYWAY = 30  # seconds; a new day or another branch changes no file that is watched
_PASSING = ("jobs", "holds", "rate_limit")
_FINAL = ("stopped", "failures", "route_closed")


def request_stop(folders: Folders) -> bool:
    """Tell the runner to start nothing more. Returns whether there is one."""
    if is_running := is_held(folders.queue_lock):
        _stop_file(folders).touch()
    return is_running


def _stop_file(folders: Folders) -> Path:
    return Path(folders.queue_lock).with_suffix(".stop")


@contextlib.contextmanager
def only_runner(folders: Folders) -> Iterator[bool]:
    """Hold the runner's lock. Yields false if another process has it."""
    import filelock

    os.makedirs(os.path.dirname(folders.queue_lock), mode=0o700, exist_ok=True)
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(filelock.FileLock(folders.queue_lock, timeout=1))
        except filelock.Timeout:
            yield False
            return
        _stop_file(folders).unlink(missing_ok=True)
        yield True


@dataclass
class Runner:
    """The caller holds the lock. Runs have supervisors of their own, and outlive the runner."""

    services: Services
    scheduler: Scheduler
    session: str
    interrupted: threading.Event
    on_run: Callable[[Run], None]  # when one starts, and when it ends
    on_batch_end: Callable[[Batch], None]
    before_looking: Callable[[], None] = lambda: None
    _batch: int | None = None

    def batch(self) -> int:
        self._batch = self._batch or self.services.queue.open_batch(self.session)
        return self._batch

    def work(self, *, watch: bool) -> str:
        """Returns why it stopped. It waits for the runs at work, unless it is interrupted."""
        why: str | None = None
        at_work: set[str] = set()
        while not self.interrupted.is_set():
            self.before_looking()
            seen = self._signs(at_work)
            recover(self.services)
            running = set(self.services.queue.running())
            started_before = len(self.scheduler.started)
            why = why if why in _FINAL else self._step()
            at_work = self._report(at_work, self.scheduler.started[started_before:])
            if why is None:
                continue
            if not running and why not in _PASSING:
                self._end_batch(why)
                if not watch or why in (*_FINAL, "total", "codex_runs"):
                    return why
            self._await_change(seen, at_work, 1 if why in _PASSING else LOOK_ANYWAY)
        self._end_batch("stopped")
        return "stopped"

    def _step(self) -> str | None:
        if _stop_file(self.services.folders).exists():
            return "stopped"
        return self.scheduler.start_next(self.batch)

    def _report(self, before: set[str], started: list[str]) -> set[str]:
        """Tell of each end, then of each start. Returns the runs that are still at work."""
        # Read after the step, since the end that made room for it may have come a moment before.
        now = {*self.services.queue.running(), *started}
        for run_id in (*(before - now), *(now - before)):
            run = self.services.runs.find(run_id)
            self.on_run(run)
            if run.status != "running":
                now.discard(run_id)
        return now

    def _end_batch(self, why: str) -> None:
        if self._batch:
            self.services.queue.close_batch(self._batch, why)
            self.services.publish()  # which a waiting session watches
            self.on_batch_end(Batch(self._batch, self.session, why))
            self._batch = None

    def _signs(self, at_work: set[str]) -> object:
        folders = self.services.folders
        alive = all(is_held(folders.run_lock(run_id)) for run_id in at_work)
        return (
            stamp(folders.snapshot),
            stamp(folders.config_file),
            _stop_file(folders).exists(),
            alive,
        )

    def _await_change(self, seen: object, at_work: set[str], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self.interrupted.wait(POLL_SECONDS):
            if self._signs(at_work) != seen or time.monotonic() >= deadline:
                return
