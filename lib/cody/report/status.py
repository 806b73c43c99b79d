"""The state of the credit at one moment, and the next thing to do about it."""

from __future__ import annotations

from collections.abc import Iterator

from cody.core import clock
from cody.core.cycles import days_left
from cody.core.money import dollars
from cody.core.text import count
from cody.credit.balance import pace
from cody.credit.outlook import daily_rate, unused_at_expiry
from cody.report.disk import disk_warning
from cody.report.times import iso
from cody.services import Services
from cody.store.outbox import Outbox
from cody.store.records import Run, Status

STALE_ANCHOR = 7 * clock.DAY
_OPEN: tuple[Status, ...] = ("running", "waiting", "review_required", "ready")
_LISTED = 50


class Overview:
    def __init__(self, services: Services) -> None:
        with services.ledger.changing(publish=False):
            self.route = route = services.ledger.route()
            self.now = now = clock.now()
            self.rate = daily_rate(services.ledger.rows, now)
            self.runs = {status: services.runs.newest(status, limit=_LISTED) for status in _OPEN}
            anchors = services.ledger.rows.anchors(route.standing["starts_at"] or 0)
            credit = services.config.settings.credit
            self.pace = pace(services.ledger.rows, route, credit, now)
        self.standing, self.zone = route.standing, credit.zone
        self.anchor = next((anchor for anchor in anchors if anchor.source != "cycle"), None)
        self.anchor_age = max(0, now - self.anchor.at) if self.anchor else None
        self.unused = unused_at_expiry(route, self.rate, now)
        self.days_left = (
            None if route.expires_at is None else days_left(now, route.expires_at, self.zone)
        )
        warnings = (disk_warning(services.folders, self.runs["running"]), _unsent_notices(services))
        self.warnings = [warning for warning in warnings if warning]

    @property
    def time_left(self) -> float:
        """Whole days, today included as in the pace, until the hours begin to matter."""
        seconds = (self.route.expires_at or self.now) - self.now
        return seconds if seconds < 2 * clock.DAY else (self.days_left or 0) * clock.DAY

    def next_step(self) -> str:
        return next(self._steps())

    def _steps(self) -> Iterator[str]:
        route = self.route
        if not route.is_open:
            why = route.explain()
            yield f"{why}." if why.startswith("cody") else f"{why[0].upper()}{why[1:]}."
        for run in self.runs["waiting"]:
            yield f"Read `cody questions`, then reply with `cody answer {run.id}`."
        for run in self.runs["review_required"]:
            yield f"Review `cody diff {run.id}`, then `cody apply {run.id} --reviewed`."
        for run in self.runs["ready"]:
            yield f"Read `cody diff {run.id}`, then `cody apply {run.id}` or discard it."
        for run in self.runs["running"]:
            yield f"Follow the run with `cody log {run.id} --follow`."
        if route.floor_kind == "burn":
            yield 'Use the credit before it expires: `cody run "a task"`.'
        is_stale = self.anchor_age is None or self.anchor_age >= STALE_ANCHOR
        if self.standing["estimated"] and is_stale:
            yield "Give the balance from the Console's Billing page: `cody ledger anchor USD`."
        yield 'Hand over a task with `cody run "a task"`.'

    def as_json(self) -> dict[str, object]:
        standing = self.standing
        return {
            **self.route.figures(),
            "grant_usd": dollars(standing["grant"]),
            "free_usd": dollars(max(0, self.route.room)),
            "today_usd": dollars(standing["spent_today"]),
            "emergency_today_usd": dollars(standing["emergency_today"]),
            "pace_usd": None if self.pace is None else dollars(self.pace),
            "daily_rate_usd": dollars(self.rate),
            "unused_at_expiry_usd": None if self.unused is None else dollars(self.unused),
            "expires_at": iso(self.route.expires_at, self.zone),
            "days_left": self.days_left,
            "burn_window": self.route.burning,
            "estimated": standing["estimated"],
            "anchored_at": iso(self.anchor.at if self.anchor else None, self.zone),
            "anchor_age_s": self.anchor_age,
            **{status: [_listed(run) for run in runs] for status, runs in self.runs.items()},
            "warnings": self.warnings,
            "next": self.next_step(),
            "at": iso(self.now, self.zone),
        }


def _unsent_notices(services: Services) -> str | None:
    problems = Outbox(services.database).problems() if services.config.settings.notify.urls else []
    if not problems:
        return None
    return f"{count(len(problems), 'notice')} will be tried again: {problems[-1]}."


def _listed(run: Run) -> dict[str, object]:
    return {"run_id": run.id, "title": run.title, "tier": run.tier, "cost_usd": dollars(run.cost)}
