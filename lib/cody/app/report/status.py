"""The state of the credit at one moment, and the next thing to do about it."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from cody.app.report.dashboard_place import dashboard_warning
from cody.app.report.patch_costs import PatchCost, patch_costs
from cody.app.report.sharing import sharing_warnings
from cody.base.core import clock
from cody.base.core.cycles import days_left
from cody.base.core.files import MB, is_held, size_label, write_atomically
from cody.base.core.money import CENT, usd
from cody.base.core.paths import Folders
from cody.base.messages import msg
from cody.base.store.outbox import Outbox
from cody.base.store.records import Run, Status
from cody.base.store.runs import RunFilter, RunRecords
from cody.money.credit.balance import daily_rate, pace, unused_at_expiry
from cody.runs import state
from cody.runs.services import Services

MOST_RUNS_COUNTED = 2_000  # keeps `status` quick; `cody runs` counts them all
MUCH = 2048 * MB
MEASURING_SECONDS = 0.25  # the folders that are left over wait for the next call
STALE_ANCHOR = 7 * clock.DAY
_OPEN: tuple[Status, ...] = ("running", "waiting", "review_required", "ready")
_URGENCY: tuple[Status, ...] = ("waiting", "review_required", "ready", "running")
_PAID: tuple[Status, ...] = (
    "ready",
    "review_required",
    "applied",
    "undone",
    "discarded",
    "merged",
    "closed",
)
_LISTED = 50


class Overview:
    def __init__(self, services: Services) -> None:
        ledger = services.ledger
        self._queue_lock, self._records = services.folders.queue_lock, services.runs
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
        self.backlog_cost = _likely_cost(services.runs, self.queued, budgets)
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
    def landed(self) -> list[PatchCost]:
        """What a landed patch has cost in the last 30 days, by project and tier."""
        since = max(self.now - 30 * clock.DAY, self._records.start_of_newest(MOST_RUNS_COUNTED))
        return patch_costs(self._records, RunFilter(since=since)).by_project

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


def _likely_cost(records: RunRecords, tasks: int, budgets: int) -> int:
    """What the queued tasks cost at the mean of the user's latest runs, or else their budgets."""
    latest = records.selected(RunFilter(_PAID, kind="run"), _LISTED) if tasks else []
    costs = [run.cost for run in latest if run.cost]
    return min(budgets, tasks * sum(costs) // len(costs)) if costs else budgets


def _unsent_notices(services: Services) -> str | None:
    problems = Outbox(services.database).problems() if services.config.settings.notify.urls else []
    if not problems:
        return None
    return msg("status.unsent", n=len(problems), problem=problems[-1])


def disk_warning(folders: Folders, running: list[Run]) -> str | None:
    """When the runs take much, or more than the disk has left."""
    if not os.path.isdir(folders.runs):
        return None
    size = _size_of_runs(folders, {run.id for run in running})
    free = shutil.disk_usage(folders.runs).free
    if size < min(MUCH, free):
        return None
    return msg("status.disk", size=size_label(size), free=size_label(free))


def _size_of_runs(folders: Folders, growing: set[str]) -> int:
    note = os.path.join(folders.state, "sizes.json")
    known: dict[str, int] = {}
    with contextlib.suppress(OSError, ValueError), open(note, "rb") as file:
        known = json.load(file)
    sizes, deadline = {}, time.monotonic() + MEASURING_SECONDS
    for name in set(os.listdir(folders.runs)) - growing:
        with contextlib.suppress(OSError):
            # A new leg or a removed copy changes the folder's own time.
            version = f"{name} {os.stat(folders.run(name)).st_mtime_ns}"
            if version in known:
                sizes[version] = known[version]
            elif time.monotonic() < deadline:
                from cody.workspace.copy.removal import folder_size

                sizes[version] = folder_size(Path(folders.run(name)))
    if sizes != known:
        with contextlib.suppress(OSError):
            write_atomically(note, json.dumps(sizes).encode())
    return sum(sizes.values())
