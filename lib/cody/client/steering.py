"""The client's method that sends a message to a running worker."""

from __future__ import annotations

import time
from dataclasses import dataclass
from pathlib import Path

from cody.client.base import ClientBase
from cody.core.errors import CodyError
from cody.core.files import MB, PROMPT_LIMIT
from cody.core.secrets import mask
from cody.messages import msg
from cody.report.views import View
from cody.runs import state
from cody.store.records import Run

RECEIPT_PATIENCE = 2.0  # seconds


class TooLate(CodyError):
    """The worker had finished, so the message reached nobody."""

    exit_code = 9
    code = "too_late"


@dataclass(frozen=True)
class SteerView(View):
    run_id: str
    state: str  # "taken", or "pending" until the worker's next step
    sent_at: float
    taken_at: float | None

    @property
    def text(self) -> str:
        return msg(f"steer.{self.state}", run=self.run_id)


class SteeringMethods(ClientBase):
    def steer(self, run_id: str, text: str, *, wait: float = RECEIPT_PATIENCE) -> SteerView:
        """Send a running worker a message, and wait up to `wait` seconds for it to be taken up.

        What becomes of a message that is still pending then is in the `steers` of the run's result.
        """
        from cody.runs.control import wait_for
        from cody.runs.inbox import Inbox

        if not text.strip() or len(text.encode(errors="replace")) > PROMPT_LIMIT:
            raise CodyError(msg("runs.bad_prompt", limit=PROMPT_LIMIT // MB))
        with self._opened() as services:
            run = _steerable(self._find(services, run_id, "patch"))
            inbox, deadline = Inbox(Path(self.folders.run(run.id))), time.monotonic() + wait
            message = inbox.post(mask(text).encode(errors="replace").decode())
            while message and message.state == "pending" and time.monotonic() < deadline:
                wait_for(services, run.id, 0.05)  # which also notices a supervisor's death
                message = inbox.find(message.id)
            if not message or message.state == "missed":
                raise _too_late(wait_for(services, run.id, RECEIPT_PATIENCE))
        return SteerView(run.id, message.state, message.sent_at, message.taken_at)


def _steerable(run: Run) -> Run:
    if run.kind == "ask" or run.status == "queued":
        raise CodyError(msg("steer.no_worker", run=run.id), code="wrong_status")
    if run.status != "running":
        raise _too_late(run)
    return run


def _too_late(run: Run) -> TooLate:
    verb = next((it for it in state.actions(run) if it in ("answer", "revise")), None)
    fix = msg("steer.send_with", verb=verb, run=run.id) if verb else msg("steer.see", run=run.id)
    return TooLate(msg("steer.too_late", run=run.id, fix=fix), run_id=run.id)
