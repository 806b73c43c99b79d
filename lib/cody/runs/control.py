"""Reaching a run from another process: waiting for it, and cancelling it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from cody.core.errors import CodyError
from cody.core.locks import is_held
from cody.runs.folder import RunFolder
from cody.runs.log import LogReader, Step
from cody.runs.recovery import recover
from cody.services import Services
from cody.store.records import Run

POLL_SECONDS = 0.05
CANCEL_PATIENCE = 60


def wait_for(
    services: Services,
    run_id: str,
    timeout: float | None = None,
    on_step: Callable[[Step], None] = lambda step: None,
) -> Run:
    """The run once it has ended, or as it is when the time is up."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    log = LogReader(RunFolder(services.folders, run_id).log)
    while True:
        if not is_held(services.folders.run_lock(run_id)):
            recover(services)
        run = services.runs.find(run_id)
        for step in log.new_steps():
            on_step(step)
        if run.status != "running" or time.monotonic() >= deadline:
            return run
        time.sleep(POLL_SECONDS)


def cancel(services: Services, run: Run) -> Run:
    """Returns once the run's processes are gone and it is settled."""
    folder = RunFolder(services.folders, run.id)
    if run.status == "running":
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.cancel.touch()
        run = wait_for(services, run.id, CANCEL_PATIENCE)
    if run.status == "running":
        raise CodyError(f"Run {run.id} has not stopped yet. End its `cody` process yourself.")
    if run.status == "waiting":
        with folder.owned():
            run = services.runs.find(run.id)
            if run.status == "waiting":
                run.status, run.reason = "stopped", "It was cancelled."
                services.runs.save(run)
    return run
