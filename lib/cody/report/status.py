"""The state of the credit at one moment, and the next thing to do about it."""

from __future__ import annotations

from collections.abc import Iterator

from cody.core import clock
from cody.core.cycles import days_left
from cody.core.locks import is_held
from cody.core.money import CENT, usd
from cody.credit.balance import pace
from cody.credit.outlook import daily_rate, unused_at_expiry
from cody.messages import msg
from cody.report.dashboard.place import dashboard_warning
from cody.report.disk import disk_warning
from cody.report.sharing import sharing_warnings
from cody.runs import state
from cody.services import Services
from cody.store.outbox import Outbox
from cody.store.records import Status
from cody.store.runs import Selection

STALE_ANCHOR = 7 * clock.DAY
_OPEN: tuple[Status, ...] = ("running", "waiting", "review_required", "ready")
_URGENCY: tuple[Status, ...] = ("waiting", "review_required", "ready", "running")
_PAID: tuple[Status, ...] = ("ready", "review_required", "applied", "undone", "discarded")
_LISTED = 50


class Overview:
    def __init__(self, services: Services) -> None:
        ledger = services.ledger
        self._queue_lock = services.folders.queue_lock
        self.route = route = ledger.route()
        self.now = now = route.now
        credit = ledger.credit
        with ledger.history(or_local=True) as history:
            self.rate = daily_rate(history, now)
            anchors = history.anchors(route.standing["starts_at"] or 0)
            self.pace = pace(history, route, credit, now)
            silent = history.silent_holds()
        self.runs = {status: services.runs.newest(status, limit=_LISTED) for status in _OPEN}
        self.standing, self.zone = route.standing, credit.zone
        self.anchor = next((anchor for anchor in anchors if anchor.source != "cycle"), None)
        self.anchor_age = max(0, now - self.anchor.at) if self.anchor else None
        self.unused = unused_at_expiry(route, self.rate, now)
        self.queued, budgets = services.queue.backlog()
        self.backlog_cost = _likely_cost(services, self.queued, budgets)
        self.days_left = (
            None if route.expires_at is None else days_left(now, route.expires_at, self.zone)
        )
        settings = services.config.settings
        self.budgets = {str(name): tier.budget for name, tier in settings.tiers.items()}
        self._usual_budget = self.budgets[settings.worker.tier]
        warnings = (
            disk_warning(services.folders, self.runs["running"]),
            _unsent_notices(services),
            dashboard_warning(services.config),
        )
        self.warnings = [warning for warning in warnings if warning]
        self.warnings += sharing_warnings(services, route, silent)

    @property
    def time_left(self) -> float:
        """Whole days, today included as in the pace, until the hours begin to matter."""
        seconds = (self.route.expires_at or self.now) - self.now
        return seconds if seconds < 2 * clock.DAY else (self.days_left or 0) * clock.DAY

    @property
    def fits_no_tier(self) -> bool:
        """Whether the route is open, and yet too little is free for any tier's budget."""
        return self.route.is_open and self.route.room < min(self.budgets.values())

    @property
    def rests_at_floor(self) -> bool:
        """Whether the outlook has spending stop at the floor before the credit expires."""
        wanted = self.rate * ((self.route.expires_at or self.now) - self.now) / clock.DAY
        return self.unused is not None and self.standing["balance"] - self.unused < wanted - CENT

    @property
    def unused_after_backlog(self) -> int | None:
        return self.unused and max(0, self.unused - self.backlog_cost)

    def next_step(self) -> str:
        return next(self._steps())

    def _steps(self) -> Iterator[str]:
        route = self.route
        if not route.is_open:
            yield msg("cli.route_closed", why=route.explain())
        # What can be applied comes before what cannot.
        open_runs = (run for status in _URGENCY for run in self.runs[status])
        by_urgency = sorted(
            open_runs, key=lambda run: run.status != "waiting" and not state.can_apply(run)
        )
        yield from filter(None, map(state.next_step, by_urgency))
        if self.queued and not is_held(self._queue_lock):
            yield msg("result.next_queued")
        yield from self._steps_when_idle()

    def _steps_when_idle(self) -> Iterator[str]:
        room = self.route.room
        if room < self._usual_budget:
            yield msg("status.next_small_budget", most=usd(room - room % CENT).removeprefix("$"))
        if self.route.floor_kind == "burn":
            yield msg("status.next_burn")
        is_stale = self.anchor_age is None or self.anchor_age >= STALE_ANCHOR
        if self.standing["estimated"] and is_stale:
            yield msg("status.next_anchor")
        yield msg("status.next_task")


def _likely_cost(services: Services, tasks: int, budgets: int) -> int:
    """What the queued tasks cost at the mean of the user's latest runs, or else their budgets."""
    latest = services.runs.selected(Selection(_PAID, kind="run"), _LISTED) if tasks else []
    costs = [run.cost for run in latest if run.cost]
    return min(budgets, tasks * sum(costs) // len(costs)) if costs else budgets


def _unsent_notices(services: Services) -> str | None:
    problems = Outbox(services.database).problems() if services.config.settings.notify.urls else []
    if not problems:
        return None
    return msg("status.unsent", n=len(problems), problem=problems[-1])
