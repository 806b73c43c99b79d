"""One stretch of a run or an ask, from its hold to its settlement, and what can cut it short."""

from __future__ import annotations

import contextlib
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import cast

from cody.config.work import ASK_MAX_TOKENS, Effort, TierName
from cody.core import clock
from cody.core.bugs import Bug, as_cody_error
from cody.core.errors import CodyError
from cody.core.faults import reached
from cody.core.route import RouteClosed
from cody.credit.spending import BudgetSpent, Spender
from cody.messages import msg
from cody.meter.meter import Meter, NotCovered
from cody.runs import log, state
from cody.runs.folder import RunFolder
from cody.runs.orders import Watcher
from cody.runs.recovery import settle
from cody.services import Services
from cody.store.money_types import Labels
from cody.store.records import Emergency, Question, Run, StopReason
from cody.worker.claude import CannotStart, Launch, LimitPassed, drive
from cody.worker.launch import Conversation
from cody.worker.managed import Unguarded, Unmetered, refuse_overrides
from cody.worker.stream import Observed

ANSWER_WITHIN = 72 * clock.HOUR
MOST_QUESTIONS = 20


class CutShort(Exception):
    """The worker did not get to its answer."""

    def __init__(self, why: StopReason, reason: str) -> None:
        super().__init__(reason)
        self.why = why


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

    def hold(self, emergency: Emergency | None) -> None:
        """Set aside what is left of the budget, or raise RouteClosed."""
        run, ledger = self.run, self.services.ledger
        labels = Labels(run.project, run.tier or run.kind, run.model)
        hold = ledger.hold(run.id, max(1, run.budget - run.cost), emergency, labels)
        self.spender = Spender(ledger, hold)
        run.emergency, run.route = emergency or run.emergency, "api"
        reached("leg.held")

    def keep_back(self, share: float) -> None:
        """Keep this share of what is left of the hold from being spent, until the next call."""
        assert self.spender, "a leg has its hold before it spends"
        self.spender.kept_back = int((self.spender.hold.amount - self.spender.spent) * share)

    def begin(self, event: state.Event) -> None:
        """Record the run as running."""
        state.move(self.run, event)
        self.folder.cancel.unlink(missing_ok=True)
        self.services.runs.save(self.run)

    @contextlib.contextmanager
    def ending_on_error(self) -> Iterator[None]:
        """Record whatever cuts the block short as the run's stop reason."""
        try:
            yield
        except KeyboardInterrupt as error:
            self.stop_for(error)
            settle(self.services, self.run)
            raise
        except Exception as error:
            self.stop_for(error)

    def stop_for(self, error: Exception | KeyboardInterrupt) -> None:
        run = self.run
        if isinstance(error, KeyboardInterrupt):
            state.stop(run, "cancelled", msg("runs.cancelled"))
        elif isinstance(error, CutShort):
            state.stop(run, error.why, str(error))
            run.refused = error.why == "route_closed" and not self.spent
        else:
            known = as_cody_error(error)
            state.stop(run, "bug" if isinstance(known, Bug) else "error", str(known))

    def await_answers(self, questions: list[Question]) -> None:
        state.move(self.run, "ask")
        self.run.answer_by = clock.now() + ANSWER_WITHIN
        self.run.questions = [
            Question(
                question=log.shortened(asked.question, 4_000),
                options=[log.shortened(it, 1_000) for it in asked.options[:MOST_QUESTIONS]],
                recommended=log.shortened(asked.recommended, 1_000),
            )
            for asked in questions[:MOST_QUESTIONS]
        ]

    def note(self, text: str) -> None:
        """Add a step of cody's own to the run's log."""
        self._step("cody", text)

    def is_cancelled(self) -> bool:
        return self.watcher.interrupted.is_set() or self.folder.cancel.exists()

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise CutShort("cancelled", msg("runs.cancelled"))

    def conversation(self, claude: Path, *, resumed: bool, apart: bool = False) -> Conversation:
        """The stage's conversation. A new one's id is stored at once, so an orphan can resume."""
        run = self.run
        known_as = run.conversations[run.stage] if resumed else str(uuid.uuid4())
        if not resumed and not apart:
            run.conversations[run.stage] = known_as
            self.services.runs.save(run)
        private, longest = self.folder.private, self._max_tokens()
        return Conversation(claude, private, run.model, run.effort, known_as, resumed, longest)

    def _max_tokens(self) -> int:
        settings, run = self.services.config.settings, self.run
        if run.kind == "ask":
            return settings.ask.max_tokens or ASK_MAX_TOKENS[cast(Effort, run.effort)]
        return settings.tiers[cast(TierName, run.tier or settings.worker.tier)].max_tokens

    @contextlib.contextmanager
    def metering(self) -> Iterator[Meter]:
        """A meter for one start of `claude`. What it noticed goes into the record."""
        assert self.spender, "a leg has its hold before it spends"
        try:
            refuse_overrides(needs_hooks=False)
        except Unmetered as error:
            raise CutShort("unmetered", str(error)) from None
        meter = Meter(self.spender, self.services.live, self.folder.private / "bound.json")
        try:
            with meter:
                yield meter
        finally:
            self.run.rate_limited += meter.rate_limited
            for warning in meter.warnings:
                self.run.warn(warning)

    def observer(self) -> Observed:
        return Observed(on_step=self._step)

    def converse(
        self,
        launch: Launch,
        prompt: str,
        observed: Observed,
        meter: Meter | None,
        messages: Callable[[], Mapping[str, str]] | None = None,
        on_time_left: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        """Run `claude` to its end. Raises CutShort unless it completed its turn."""
        self.stop_if_cancelled()
        started = time.monotonic()
        due: CutShort | None = None

        def why_stop(last_line: float) -> str | None:
            nonlocal due
            on_time_left(self._time_left - (time.monotonic() - started))
            due = _escape(observed, meter) or self._due_stop(started, last_line, meter)
            return due.why if due else None

        warm_up = meter.warm_up if meter else lambda: None
        try:
            drive(
                launch,
                prompt,
                observed,
                tree=self.run.id,
                why_stop=why_stop,
                once_started=warm_up,
                messages=messages,
            )
        except (LimitPassed, Unmetered, Unguarded) as error:
            raise CutShort(_stop_reason(error), str(error)) from None
        self._time_left -= time.monotonic() - started
        reached("leg.worker_ended")
        if cut := due or _escape(observed, meter):
            raise cut
        if not observed.completed:
            raise _why_incomplete(observed, meter)

    def _due_stop(self, started: float, last_line: float, meter: Meter | None) -> CutShort | None:
        now = time.monotonic()
        if self.is_cancelled():
            return CutShort("cancelled", msg("runs.cancelled"))
        if now - started > self._time_left:
            return CutShort("time_limit", msg("runs.time_limit", seconds=self.run.timeout))
        # Without a meter a long thought cannot be told from a stall.
        patience = self.services.config.settings.worker.stall_s
        if meter and now - max(last_line, meter.last_activity) > patience:
            return CutShort("stalled", msg("runs.stalled", seconds=patience))
        return None

    def _step(self, kind: str, text: str) -> None:
        cost = self.run.cost + self.spent
        step = log.Step(clock.now(), kind, log.shortened(text, log.STEP_LIMIT), cost)
        log.append(self.folder.log, step)
        self.watcher.on_step(step)


def _escape(observed: Observed, meter: Meter | None) -> CutShort | None:
    """The stop for a `claude` that turns out to work past the meter."""
    if meter and observed.last_reply and not meter.has_relayed(observed.last_reply):
        return CutShort("unmetered", msg("managed.unmetered_reply"))
    return None


def _why_incomplete(observed: Observed, meter: Meter | None) -> Exception:
    if meter and meter.refusal:
        return CutShort(_stop_reason(meter.refusal), str(meter.refusal))
    if not observed.started:
        return CannotStart(msg("runs.claude_did_not_start", error=observed.error))
    if observed.refused:
        category = f" ({observed.refusal_category})" if observed.refusal_category else ""
        return CutShort("refusal", msg("meter.safety_refusal", category=category))
    return CutShort("worker_error", log.shortened(observed.error, log.STEP_LIMIT))


def _stop_reason(refusal: CodyError) -> StopReason:
    if isinstance(refusal, LimitPassed):
        return "resource_limit"
    if isinstance(refusal, Unmetered):
        return "unmetered"
    if isinstance(refusal, Unguarded):
        return "unguarded"
    if isinstance(refusal, RouteClosed | NotCovered):
        return "route_closed"
    return "budget" if isinstance(refusal, BudgetSpent) else "error"
