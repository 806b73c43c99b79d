"""The client's methods for the backlog."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from cody.client.base import Dollars, nano
from cody.client.work import Terms, WorkMethods
from cody.core.errors import CodyError
from cody.core.locks import is_held
from cody.core.money import dollars
from cody.messages import msg
from cody.notify.updates import after_change
from cody.report.digest import Digest, digest_of
from cody.report.run_view import RunView, view_of
from cody.report.views import View
from cody.runs.orders import QueueOrder

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from cody.backlog.lists import Item
    from cody.client.runner import QueueRun

When = Literal["now", "spare"]
MOST_JOBS = 32
MOST_PRIORITY = 1_000_000


@dataclass(frozen=True)
class Added(View):
    run_ids: list[str]
    already_added: int


@dataclass(frozen=True)
class QueuedTask(View):
    run_id: str
    title: str
    project: str
    tier: str | None
    budget_usd: float
    priority: int
    when: When
    after: list[str]
    waits_because: str | None


@dataclass(frozen=True)
class QueueList(View):
    tasks: list[QueuedTask]  # in the order in which they would start
    budget_usd: float
    runner: bool  # whether one is at work


@dataclass(frozen=True)
class ScheduleView(View):
    scheduler: str
    entry: str
    installed: bool | None  # None if nothing was changed


class QueueMethods(WorkMethods):
    def queue_add(
        self,
        text: str,
        *,
        is_list: bool = False,
        after: Sequence[str] = (),
        when: When = "now",
        priority: int = 0,
        **terms: Unpack[Terms],
    ) -> Added:
        """Queue a task; with `is_list`, the new items of a checklist or of a list of issues."""
        from cody.backlog.lists import Item, read_items

        if not text.strip():
            raise CodyError(msg("cli.no_text", what=msg("cli.what_task")))
        return self._add(
            read_items(text) if is_list else [Item(text)], terms, after, when, priority
        )

    def queue_run(
        self,
        *,
        jobs: int = 2,
        total: Dollars | None = None,
        max_unreviewed: int = 20,
        per_day: bool = False,
        watch: bool = False,
        wait: bool = True,
        on_run: Callable[[RunView], None] = lambda run: None,
        interrupted: threading.Event | None = None,
    ) -> QueueRun:
        """Start queued tasks until a limit is reached. `on_run` hears of each start and end.

        With `wait=False` the runner goes on in a process of its own.
        """
        from cody.client import runner

        if not 1 <= jobs <= MOST_JOBS or max_unreviewed < 0:
            raise CodyError(msg("queue.bad_limits", most=MOST_JOBS))
        amount = None if total is None else nano(total)
        order = QueueOrder(
            jobs=jobs, total=amount, per_day=per_day, max_unreviewed=max_unreviewed, watch=watch
        )
        with self._opened() as services:
            if not wait:
                return runner.detach_runner(services, order)
            return runner.run_queue(
                services,
                order,
                interrupted or threading.Event(),
                on_run=lambda run: on_run(view_of(run)),
            )

    def queue_list(self) -> QueueList:
        """The queued tasks of all projects, and what each is waiting for."""
        from cody.backlog.obstacles import Obstacles

        with self._opened() as services:
            obstacles, route = Obstacles(services), services.ledger.route()
            runs = {run.id: run for run in services.runs.newest("queued")}
            entries = [it for it in services.queue.entries() if it.run_id in runs]
            tasks = [
                QueuedTask(
                    *(it.run_id, run.title, run.project, run.tier, dollars(it.budget), it.priority),
                    when="spare" if it.spare else "now",
                    after=it.parents,
                    waits_because=obstacles.of(it) or it.problem or obstacles.of_money(it, route),
                )
                for it in entries
                if (run := runs[it.run_id])
            ]
        budget = dollars(sum(it.budget for it in entries))
        return QueueList(tasks, budget, is_held(self.folders.queue_lock))

    def queue_move(self, run_id: str, *, before: str | None = None) -> QueueList:
        """Put a queued task just before another, or else last."""
        from cody.backlog.adding import move_task

        with self._changing(run_id, "any") as (services, run):
            move_task(services, run, self._find(services, before) if before else None)
        return self.queue_list()

    def queue_stop(self) -> bool:
        """Have the runner start nothing more; its runs go on. Returns whether there was one."""
        from cody.backlog.runner import request_stop

        return request_stop(self.folders)

    def queue_digest(
        self, batch: int | None = None, *, session: str | None = None
    ) -> Digest | None:
        """What a batch did: by default the latest, of all or of that Claude Code session."""
        with self._opened() as services:
            found = services.queue.batch(
                services.queue.last_batch_of(session) if session else batch
            )
            return found and digest_of(services, found)

    def queue_schedule(
        self, *, install: bool = False, remove: bool = False, total: Dollars | None = None
    ) -> ScheduleView:
        """The system scheduler's entry for an hourly runner, installed or removed only if asked.

        `total` is the most that the tasks of one day may spend. Installing needs it.
        """
        from cody.backlog.adding import require_covered_host
        from cody.backlog.system_schedule import system_schedule

        if install and remove:
            raise CodyError(msg("queue.install_or_remove"))
        if install and total is None:
            raise CodyError(msg("queue.needs_daily_total"), wrong_call=True)
        schedule = system_schedule(self.folders, None if total is None else nano(total))
        with self._opened() as services:
            if install:
                require_covered_host(services)
                schedule.install()
            elif remove:
                schedule.remove()
        return ScheduleView(schedule.name, schedule.entry, install if install or remove else None)

    def _add(
        self,
        items: list[Item],
        terms: Terms,
        after: Sequence[str] = (),
        when: When = "now",
        priority: int = 0,
    ) -> Added:
        from cody.backlog.adding import Placement, add_tasks

        if terms.get("emergency") or when not in ("now", "spare") or abs(priority) > MOST_PRIORITY:
            raise CodyError(msg("queue.bad_terms", most=MOST_PRIORITY))
        task = self._task("Each item has its own text.", terms)
        with self._opened() as services:
            parents = [self._find(services, run_id).id for run_id in (*after, *task.on)]
            placement = Placement(parents, when == "spare", priority)
            run_ids = add_tasks(services, items, task.model_copy(update={"on": []}), placement)
            after_change(services)
        return Added(run_ids, len(items) - len(run_ids))
