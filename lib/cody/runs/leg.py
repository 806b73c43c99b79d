"""One stretch of a run or an ask, from its hold to its settlement, and what can cut it short."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from cody.base.config.work import ASK_MAX_TOKENS, Effort, TierName
from cody.base.core import clock
from cody.base.core.bugs import Bug, as_cody_error
from cody.base.core.faults import fault_point
from cody.base.messages import msg
from cody.base.store.money_types import Labels
from cody.base.store.records import Emergency, Question, Run
from cody.money.credit.spending import Spender
from cody.runs import log, state
from cody.runs.folder import RunFolder
from cody.runs.inbox import close_inbox
from cody.runs.orders import Watcher
from cody.runs.services import Services
from cody.workers.protocol import Brief, CutShort, Supervision, Turn

ANSWER_WITHIN = 72 * clock.HOUR
MOST_QUESTIONS = 20


class Leg:
    def __init__(self, services: Services, run: Run, watcher: Watcher) -> None:
        self.services = services
        self.run = run
        self.watcher = watcher
        self.folder = RunFolder(services.folders, run.id)
        self.spender: Spender | None = None
        self._time_left, self._tokens = run.terms.timeout, 0
        self._busy_since, self._minutes_told = time.monotonic(), 0

    @property
    def spent(self) -> int:
        return self.spender.spent if self.spender else 0

    def hold(self, emergency: Emergency | None) -> None:
        """Set aside what is left of the budget, or raise RouteClosed."""
        run, ledger = self.run, self.services.ledger
        labels = Labels(run.terms.project, run.terms.tier or run.kind, run.terms.model)
        hold = ledger.hold(run.id, max(1, run.terms.budget - run.cost), emergency, labels)
        self.spender = Spender(ledger, hold)
        run.progress.emergency, run.progress.route = emergency or run.progress.emergency, "api"
        fault_point("leg.held")

    def keep_back(self, share: float) -> None:
        """Keep this share of what is left of the hold from being spent, until the next call."""
        if self.spender:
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
            run.progress.refused = error.why == "route_closed" and not self.spent
        else:
            known = as_cody_error(error)
            state.stop(run, "bug" if isinstance(known, Bug) else "error", str(known))

    def await_answers(self, questions: list[Question]) -> None:
        state.move(self.run, "ask")
        self.run.progress.answer_by = clock.now() + ANSWER_WITHIN
        self.run.progress.questions = [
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
        self.start_clock()

    def start_clock(self) -> None:
        """Count the minutes of a long step from now."""
        self._busy_since, self._minutes_told = time.monotonic(), 0

    def while_waiting(self) -> bool:
        """For a long step to call now and then. It shows life, and returns whether to stop."""
        minutes = int(time.monotonic() - self._busy_since) // 60
        if minutes > self._minutes_told:
            self._minutes_told = minutes
            self._step("cody", msg("runs.still_waiting", minutes=minutes))
        return self.is_cancelled()

    def is_cancelled(self) -> bool:
        return self.watcher.interrupted.is_set() or self.folder.cancel.exists()

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise CutShort("cancelled", msg("runs.cancelled"))

    def advance(self) -> None:
        """Count a further leg of the run."""
        self.run.progress.leg += 1

    def brief(
        self, system: str, message: str, resume: str | None, tools: Sequence[str] = ()
    ) -> Brief:
        settings, terms = self.services.config.settings, self.run.terms
        longest = settings.tiers[cast(TierName, terms.tier or settings.worker.tier)].max_tokens
        if self.run.kind == "ask":
            longest = settings.ask.max_tokens or ASK_MAX_TOKENS[cast(Effort, terms.effort)]
        return Brief(system, message, terms.model, terms.effort, longest, resume, tools)

    @contextlib.contextmanager
    def supervising(self, *, is_resumable: bool = True) -> Iterator[Supervision]:
        """For one turn of a worker, whose time counts against the run's limit."""
        self.stop_if_cancelled()
        deadline = time.monotonic() + self._time_left
        try:
            yield Supervision(
                tree=self.run.id,
                config=self.services.live,
                spender=self.spender if self.run.progress.route == "api" else None,
                time_limit=self.run.terms.timeout,
                time_left=lambda: deadline - time.monotonic(),
                is_cancelled=self.is_cancelled,
                on_step=self._step,
                on_conversation=self._keep_conversation if is_resumable else lambda name: None,
                tokens_used=self._tokens,
            )
        finally:
            self._time_left = deadline - time.monotonic()

    def take_notes(self, turn: Turn) -> None:
        """Keep what a turn has shown. Raises if it was cut short."""
        self.run.progress.rate_limited += turn.rate_limited
        self.run.progress.tokens += turn.tokens
        self._tokens += turn.tokens
        for warning in turn.warnings:
            self.run.warn(warning)
        if turn.cut:
            raise turn.cut

    def _keep_conversation(self, name: str) -> None:
        """Store its id at once, so that an orphan can resume."""
        progress = self.run.progress
        if progress.conversations.get(progress.stage) != name:
            progress.conversations[progress.stage] = name
            self.services.runs.save(self.run)

    def _step(self, kind: str, text: str) -> None:
        cost = self.run.cost + self.spent
        cut = log.abridged if kind in ("output", "error") else log.shortened
        step = log.Step(clock.now(), kind, cut(text, log.STEP_LIMIT), cost)
        log.append(self.folder.log, step)
        self.watcher.on_step(step)


def settle(services: Services, run: Run) -> Run:
    """Save the run's outcome, then release its hold. Returns the run with its final cost.

    In this order a kill between the two loses no outcome, and `recover` releases the hold.
    """
    run.ended_at = clock.now()
    close_inbox(run, Path(services.folders.run(run.id)))
    services.runs.save(run)
    fault_point("leg.recorded")
    services.ledger.settle(run.id)
    return services.runs.find(run.id)
