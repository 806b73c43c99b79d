"""The client's methods that read run records, and the one that cleans up after them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from cody.client.base import ClientBase
from cody.core import clock
from cody.core.money import dollars
from cody.report.patch_costs import PatchCosts, patch_costs
from cody.report.run_view import RunView, view_of
from cody.report.times import parse_period
from cody.report.views import View
from cody.runs.log import LogReader, Step
from cody.store.records import Status
from cody.store.runs import RunEvent, Selection, Total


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


class RecordMethods(ClientBase):
    def show(self, run_id: str = "last", *, with_patch: bool = False) -> RunView:
        """A run as it is now. With `with_patch`, "last" skips asks and queued runs."""
        with self._opened() as services:
            return view_of(self._find(services, run_id, "patch" if with_patch else "any"))

    def runs(
        self,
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
        with self._opened() as services, services.database.transaction(writing=False):
            now, zone = clock.now(), services.config.settings.credit.zone
            start = parse_period(since, now, zone)[0] if since else 0
            end = parse_period(until, now, zone)[1] if until else math.inf
            selection = Selection(statuses, start, end, project, caller)
            runs = services.runs.selected(selection, limit or -1)
            total = Total.of(services.runs.totals(selection).values())
            costs = PatchCosts([], []) if statuses else patch_costs(services.runs, selection)
        return RunList([*map(view_of, runs)], total.runs, dollars(total.cost), costs, zone)

    def questions(self) -> list[RunView]:
        """The runs that wait for answers, oldest first."""
        return self.runs(status="waiting", limit=0).runs[::-1]

    def log(self, run_id: str = "last") -> list[Step]:
        """What a run has done so far, step by step."""
        from cody.runs.folder import RunFolder

        with self._opened() as services:
            return LogReader(
                RunFolder(self.folders, self._find(services, run_id).id).log
            ).new_steps()

    def events(self, after: int = 0, limit: int = 1_000) -> list[RunEvent]:
        """Changes of status, oldest first. Pass the last one's `cursor` to get what came since."""
        with self._opened() as services:
            return services.runs.events(after, limit)

    def clean(self, older_than_days: float, *, delete: bool = False) -> CleanView:
        """List the copies and conversations of old runs, and with `delete` remove them."""
        from cody.runs import clean

        with self._opened() as services:
            old = clean.old_runs(services, older_than_days)
            old = clean.remove(services, old) if delete else old
        views = [
            OldRunView(
                it.run.id,
                it.run.public_status,
                it.run.title,
                str(it.folder.path),
                it.size,
                it.conversations,
            )
            for it in old
        ]
        return CleanView(delete, sum(it.size for it in old), views)
