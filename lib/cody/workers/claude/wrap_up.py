"""Tells a worker to finish and sum up, shortly before its budget or its time would cut it off."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from cody.money.credit.spending import is_near_the_end
from cody.money.meter.meter import Meter
from cody.workers.policy import post_notice, withdraw_notice

Limit = Literal["budget", "time"]
STEPS_TO_FINISH = 3  # one may be under way, one completes the edit, and one gives the answer
SECONDS_TO_FINISH = 60
_NOTICE = (
    "cody: this run's {limit} is nearly used up. Start nothing new. Finish the edit that is under "
    "way, call StructuredOutput, and say in the summary what is done and what is left."
)


class WrapUp:
    """Watches one start of `claude`. Its hook hands the notice over with a tool's result."""

    def __init__(self, policy: Path, meter: Meter, timeout: float) -> None:
        self._policy, self._meter, self._timeout = policy, meter, timeout
        self._spent = meter.spender.spent
        self._last_step = 0
        self._posted: Limit | None = None
        withdraw_notice(policy)

    def watch(self, time_left: float) -> None:
        if not self._posted and (limit := self._nearest_limit(time_left)):
            self._posted = limit
            post_notice(self._policy, _NOTICE.format(limit=limit))

    def told_of(self) -> Limit | None:
        """The limit that the worker has heard of. Call it once, when `claude` has ended."""
        return None if withdraw_notice(self._policy) else self._posted

    def _nearest_limit(self, time_left: float) -> Limit | None:
        spender = self._meter.spender
        if (spent := spender.spent) > self._spent:
            self._spent, self._last_step = spent, spent - self._spent
        # A request needs its worst case set aside, so the end comes before the budget is at zero.
        left = spender.hold.amount - spender.kept_back - spent - self._meter.least_needed
        if is_near_the_end(left, spender.hold.amount, STEPS_TO_FINISH * self._last_step):
            return "budget"
        return "time" if is_near_the_end(time_left, self._timeout, SECONDS_TO_FINISH) else None
