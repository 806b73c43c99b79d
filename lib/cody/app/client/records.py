"""The client's functions that read run records, and the one that cleans up after them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from cody.app.client.base import Connection
from cody.app.report.patch_costs import PatchCosts, patch_costs
from cody.app.report.run_view import RunView, view_of
from cody.app.report.times import parse_period
from cody.app.report.views import View
from cody.base.core import clock
from cody.base.core.money import dollars
from cody.base.store.records import Status
from cody.base.store.runs import RunEvent, RunFilter, Total
from cody.runs.log import LogReader, Step


@dataclass(frozen=True)
class RunList(View):
    runs: list[RunView]
    count: int  # of all that match, listed or not
    total_usd: float
    patch_costs: PatchCosts  # empty for a list of some statuses only
    zone: tzinfo | None = field(repr=False)


@dataclass(frozen=True)
class OldRunView(View):
    run_id: str
    status: Status
    title: str
    path: str
    bytes: int
    conversation_bytes: int


@dataclass(frozen=True)
class CleanView(View):
    deleted: bool
    bytes: int
    runs: list[OldRunView]


def show(client: Connection, run_id: str = "last", *, with_patch: bool = False) -> RunView:
    """A run as it is now. With `with_patch`, "last" skips asks and queued runs."""
    with client.opened() as services:
        return view_of(client.find(services, run_id, "patch" if with_patch else "any"))


def runs(
    client: Connection,
    *,
    status: Status | Sequence[Status] = (),
    project: str | None = None,
    caller: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 20,
) -> RunList:
    """Runs and asks, newest first. Times are like "2027-01-15" or "36h"; limit 0 lists all."""
    statuses = (status,) if isinstance(status, str) else tuple(status)
    with client.opened() as services, services.database.transaction(writing=False):
        now, zone = clock.now(), services.config.settings.credit.zone
        start = parse_period(since, now, zone)[0] if since else 0
        end = parse_period(until, now, zone)[1] if until else math.inf
        selection = RunFilter(statuses, start, end, project, caller)
        runs = services.runs.selected(selection, limit or -1)
        total = Total.of(services.runs.totals(selection).values())
        costs = PatchCosts([], [], []) if statuses else patch_costs(services.runs, selection)
    return RunList([*map(view_of, runs)], total.runs, dollars(total.cost), costs, zone)


def questions(client: Connection) -> list[RunView]:
    """The runs that wait for answers, oldest first."""
    return runs(client, status="waiting", limit=0).runs[::-1]


def log(client: Connection, run_id: str = "last") -> list[Step]:
    """What a run has done so far, step by step."""
    from cody.runs.folder import RunFolder

    with client.opened() as services:
        return LogReader(
            RunFolder(client.folders, client.find(services, run_id).id).log
        ).new_steps()


def events(client: Connection, after: int = 0, limit: int = 1_000) -> list[RunEvent]:
    """Changes of status, oldest first. Pass the last one's `cursor` to get what came since."""
    with client.opened() as services:
        return services.runs.events(after, limit)


def clean(client: Connection, older_than_days: float, *, delete: bool = False) -> CleanView:
    """List the copies and conversations of old runs, and with `delete` remove them."""
    from cody.runs import clean

    with client.opened() as services:
        old = clean.old_runs(services, older_than_days)
        old = clean.remove(services, old) if delete else old
    views = [
        OldRunView(
            it.run.id,
            it.run.public_status,
            it.run.terms.title,
            str(it.folder.path),
            it.size,
            it.conversations,
        )
        for it in old
    ]
    return CleanView(delete, sum(it.size for it in old), views)
