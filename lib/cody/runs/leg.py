"""One stretch of a run or an ask, from its hold to its settlement, and what can cut it short."""

from __future__ import annotations

import contextlib
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cody.core import clock
from cody.core.errors import CodyError
from cody.core.route import RouteClosed
from cody.credit.spending import BudgetSpent, Spender
from cody.meter.meter import Meter, NotCovered
from cody.runs import log
from cody.runs.folder import RunFolder
from cody.services import Services
from cody.store.records import Emergency, Run, Status
from cody.worker.claude import CannotStart, Launch, drive
from cody.worker.launch import Conversation
from cody.worker.stream import Observed

CANCELLED = "It was cancelled."


@dataclass
class Watcher:
    """Whoever started the leg, and wants to hear of it."""

    on_begun: Callable[[Run], None] = lambda run: None
    on_step: Callable[[log.Step], None] = lambda step: None
    interrupted: threading.Event = field(default_factory=threading.Event)


class CutShort(Exception):
    """The worker did not get to its answer."""

    def __init__(self, status: Status, reason: str, *, route_closed: bool = False) -> None:
        super().__init__(reason)
        self.status = status
        self.route_closed = route_closed


class Leg:
    def __init__(self, services: Services, run: Run, watcher: Watcher) -> None:
        self.services = services
        self.run = run
        self.watcher = watcher
        self.folder = RunFolder(services.folders, run.id)
        self.spender: Spender | None = None
        self._time_left = run.timeout

    @property
    def spent(self) -> int:
        return self.spender.spent if self.spender else 0

    def admit(self, emergency: Emergency | None) -> None:
        """Hold what is left of the budget and show the run as running, or do neither."""
        with self.services.ledger.changing():
            hold = self.services.ledger.hold(
                self.run.id, max(1, self.run.budget - self.run.cost), emergency
            )
            self.run.emergency = emergency or self.run.emergency
            self.run.route = "api"
            self.begin()
        self.spender = Spender(self.services.ledger, hold)

    def begin(self) -> None:
        run = self.run
        run.status, run.finished, run.refused, run.reason = "running", False, False, ""
        run.questions, run.findings, run.answer_by, run.ended_at = [], [], None, None
        self.folder.cancel.unlink(missing_ok=True)
        self.services.runs.save(run)

    def note(self, text: str) -> None:
        self._step("cody", text)

    def is_cancelled(self) -> bool:
        return self.watcher.interrupted.is_set() or self.folder.cancel.exists()

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise CutShort("stopped", CANCELLED)

    def conversation(self, claude: Path, *, resumed: bool) -> Conversation:
        """Its id is stored before it starts, so that even an orphan can be taken up again."""
        run = self.run
        if not resumed:
            run.conversations[run.stage] = str(uuid.uuid4())
            self.services.runs.save(run)
        known_as = run.conversations[run.stage]
        return Conversation(claude, self.folder.private, run.model, run.effort, known_as, resumed)

    @contextlib.contextmanager
    def metering(self) -> Iterator[Meter]:
        assert self.spender, "a leg is admitted before it spends"
        with Meter(self.spender, self.services.live, self.folder.private / "bound.json") as meter:
            yield meter

    def observer(self) -> Observed:
        return Observed(on_step=self._step)

    def converse(
        self, launch: Launch, prompt: str, observed: Observed, meter: Meter | None
    ) -> None:
        """Run `claude` to its end. Raises CutShort unless it completed its turn."""
        self.stop_if_cancelled()
        started = time.monotonic()
        stopped = drive(
            launch,
            prompt,
            observed,
            tree=self.run.id,
            why_stop=lambda last_line: self._why_stop(started, last_line, meter),
            once_started=meter.warm_up if meter else lambda: None,
        )
        self._time_left -= time.monotonic() - started
        if stopped:
            raise CutShort("stopped", stopped)
        if meter and meter.refusal and not observed.completed:
            raise _refused(meter.refusal)
        if not observed.started:
            raise CannotStart(f"Claude Code did not start: {observed.error}. Try `cody doctor`.")
        if not observed.completed:
            raise CutShort("failed", log.shortened(observed.error, log.STEP_LIMIT))

    def _why_stop(self, started: float, last_line: float, meter: Meter | None) -> str | None:
        now = time.monotonic()
        if self.is_cancelled():
            return CANCELLED
        if now - started > self._time_left:
            return f"It reached its time limit of {self.run.timeout:g} s."
        # Without a meter a long thought cannot be told from a stall.
        patience = self.services.config.settings.worker.stall_s
        if meter and now - max(last_line, meter.last_activity) > patience:
            return f"It stalled: there was no sign of life for {patience:g} s."
        return None

    def _step(self, kind: str, text: str) -> None:
        cost = self.run.cost + self.spent
        step = log.Step(clock.now(), kind, log.shortened(text, log.STEP_LIMIT), cost)
        log.append(self.folder.log, step)
        self.watcher.on_step(step)


def _refused(refusal: CodyError) -> CutShort:
    closed = isinstance(refusal, RouteClosed | NotCovered)
    status: Status = "stopped" if closed or isinstance(refusal, BudgetSpent) else "failed"
    return CutShort(status, str(refusal), route_closed=closed)
