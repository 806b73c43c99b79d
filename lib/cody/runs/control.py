"""Reaching a run from another process: waiting for it, and cancelling it."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable

from cody.base.core.errors import CodyError
from cody.base.core.files import is_held
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.runs import state
from cody.runs.folder import Busy, RunFolder
from cody.runs.log import LogReader, Step
from cody.runs.recovery import held_runs, recover
from cody.runs.services import Services

POLL_SECONDS = 0.05
CANCEL_PATIENCE = 60
_LIVE = ("queued", "running")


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
        is_settled = run.status not in _LIVE and run.id not in held_runs(services.ledger)
        if is_settled or time.monotonic() >= deadline:
            return run
        time.sleep(POLL_SECONDS)


def cancel(services: Services, run: Run) -> Run:
    """Stop the run. Returns once its processes are gone and it is settled."""
    folder = RunFolder(services.folders, run.id)
    if run.status != "running" and state.allows(run, "cancel"):
        with contextlib.suppress(Busy), folder.owned():  # busy, if it has just been started
            run = services.runs.find(run.id)
            if state.allows(run, "cancel"):
                state.stop(run, "cancelled", msg("runs.cancelled"))
                services.runs.save(run)
        run = services.runs.find(run.id)
    if run.status == "running":
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.cancel.touch()
        run = wait_for(services, run.id, CANCEL_PATIENCE)
    if state.allows(run, "cancel"):
        raise CodyError(msg("runs.not_stopped", run=run.id), code="busy")
    return run
