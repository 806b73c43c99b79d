"""The queue: adding and finding tasks, running them, and the digest."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cody.app.client import pulls, work
from cody.app.client.base import Connection, Dollars, nano
from cody.app.client.work import new_task
from cody.app.notify.updates import after_batch, after_change
from cody.app.report.digest import Digest, digest_of
from cody.app.report.run_view import RunView, view_of
from cody.app.report.views import View
from cody.backlog.runner import Runner, only_runner
from cody.backlog.scheduler import RunnerLimits, Scheduler
from cody.base.core.errors import CodyError
from cody.base.core.files import is_held, write_atomically
from cody.base.core.money import dollars
from cody.base.messages import msg
from cody.base.store.queue import Batch
from cody.base.store.records import Run
from cody.runs.orders import QueueOrder
from cody.runs.services import Services

if TYPE_CHECKING:
    from cody.backlog.lists import Item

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


def queue_add(
    client: Connection,
    text: str,
    *,
    is_list: bool = False,
    after: Sequence[str] = (),
    when: When = "now",
    priority: int = 0,
    **terms: Any,
) -> Added:
    """Queue a task; with `is_list`, the new items of a checklist or of a list of issues."""
    from cody.backlog.lists import Item, read_items

    if not text.strip():
        raise CodyError(msg("cli.no_text", what=msg("cli.what_task")))
    return _add(client, read_items(text) if is_list else [Item(text)], terms, after, when, priority)


def queue_run(
    client: Connection,
    *,
    jobs: int = 2,
    total: Dollars | None = None,
    max_unreviewed: int = 20,
    codex_runs: int = 10,
    per_day: bool = False,
    watch: bool = False,
    wait: bool = True,
    on_run: Callable[[RunView], None] = lambda run: None,
    interrupted: threading.Event | None = None,
) -> QueueRun:
    """Start queued tasks until a limit is reached. `on_run` hears of each start and end.

    With `wait=False` the runner goes on in a process of its own.
    """
    if not 1 <= jobs <= MOST_JOBS or min(max_unreviewed, codex_runs) < 0:
        raise CodyError(msg("queue.bad_limits", most=MOST_JOBS))
    amount = None if total is None else nano(total)
    order = QueueOrder(
        jobs=jobs,
        total=amount,
        per_day=per_day,
        max_unreviewed=max_unreviewed,
        codex_runs=codex_runs,
        watch=watch,
    )
    with client.opened() as services:
        if not wait:
            return detach_runner(services, order)
        return run_queue(
            services,
            order,
            interrupted or threading.Event(),
            on_run=lambda run: on_run(view_of(run)),
        )


def queue_list(client: Connection) -> QueueList:
    """The queued tasks of all projects, and what each is waiting for."""
    from cody.backlog.scheduler import Obstacles

    with client.opened() as services:
        obstacles, route = Obstacles(services), services.ledger.route()
        runs = {run.id: run for run in services.runs.newest("queued")}
        entries = [it for it in services.queue.entries() if it.run_id in runs]
        tasks = [
            QueuedTask(
                it.run_id,
                run.terms.title,
                run.terms.project,
                run.terms.tier,
                dollars(it.budget),
                it.priority,
                when="spare" if it.spare else "now",
                after=it.parents,
                waits_because=obstacles.of(it) or it.problem or obstacles.of_money(it, route),
            )
            for it in entries
            if (run := runs[it.run_id])
        ]
    budget = dollars(sum(it.budget for it in entries))
    return QueueList(tasks, budget, is_held(client.folders.queue_lock))


def queue_move(client: Connection, run_id: str, *, before: str | None = None) -> QueueList:
    """Put a queued task just before another, or else last."""
    from cody.backlog.adding import move_task

    with client.changing(run_id, "any") as (services, run):
        move_task(services, run, client.find(services, before) if before else None)
    return queue_list(client)


def queue_edit(client: Connection, run_id: str, text: str, **terms: Any) -> RunView:
    """Replace a queued task's text and, where they are given, its `tier`, `budget` or `test`."""
    from cody.backlog.adding import edit_task

    with client.changing(run_id, "any") as (services, run):
        edit_task(services, run, new_task(client, text, terms))
        return view_of(services.runs.find(run.id))


def queue_stop(client: Connection) -> bool:
    """Have the runner start nothing more; its runs go on. Returns whether there was one."""
    from cody.backlog.runner import request_stop

    return request_stop(client.folders)


def queue_digest(
    client: Connection, batch: int | None = None, *, session: str | None = None
) -> Digest | None:
    """What a batch did: by default the latest, of all or of that Claude Code session."""
    with client.opened() as services:
        found = services.queue.batch(services.queue.last_batch_of(session) if session else batch)
        return found and digest_of(services, found)


def queue_schedule(
    client: Connection, *, install: bool = False, remove: bool = False, total: Dollars | None = None
) -> ScheduleView:
    """The system scheduler's entry for an hourly runner, installed or removed only if asked.

    `total` is the most that the tasks of one day may spend. Installing needs it.
    """
    from cody.backlog.adding import require_covered_host
    from cody.backlog.system_schedule import system_schedule

    if install and remove:
        raise CodyError(msg("queue.install_or_remove"))
    schedule = system_schedule(client.folders, None if total is None else nano(total))
    with client.opened() as services:
        if install:
            require_covered_host(services.config)
            if total is None:
                raise CodyError(msg("queue.needs_daily_total"), wrong_call=True)
            schedule.install()
        elif remove:
            schedule.remove()
    return ScheduleView(schedule.name, schedule.entry, install if install or remove else None)


def _add(
    client: Connection,
    items: list[Item],
    terms: Mapping[str, Any],
    after: Sequence[str] = (),
    when: When = "now",
    priority: int = 0,
) -> Added:
    from cody.backlog.adding import Placement, add_tasks

    if terms.get("emergency") or when not in ("now", "spare") or abs(priority) > MOST_PRIORITY:
        raise CodyError(msg("queue.bad_terms", most=MOST_PRIORITY))
    task = new_task(client, "Each item has its own text.", terms)
    with client.opened() as services:
        parents = [client.find(services, run_id).id for run_id in (*after, *task.on)]
        placement = Placement(parents, when == "spare", priority)
        run_ids = add_tasks(services, items, task.model_copy(update={"on": []}), placement)
        after_change(services)
    return Added(run_ids, len(items) - len(run_ids))


@dataclass(frozen=True)
class QueueRun(View):
    started: list[str]
    spent_usd: float
    stopped_because: str | None  # None for a runner that goes on, detached
    problems: dict[str, str]  # by run: why it could not start, and stays queued
    digest: Digest | None = field(repr=False)  # of its last batch
    why_closed: str | None = field(repr=False)

    @property
    def exit_code(self) -> int:
        if self.stopped_because in ("route_closed", "floor") and not self.started:
            return 3
        return int(self.stopped_because == "failures" or bool(self.problems))


def run_queue(
    services: Services,
    order: QueueOrder,
    interrupted: threading.Event,
    on_begun: Callable[[], None] = lambda: None,
    on_run: Callable[[Run], None] = lambda run: None,
) -> QueueRun:
    from cody.app.client.supervising import detach

    with only_runner(services.folders) as is_only:
        if not is_only:
            return QueueRun([], 0, "busy", {}, None, None)
        limits = RunnerLimits(
            order.jobs, order.total, order.max_unreviewed, order.per_day, order.codex_runs
        )
        scheduler = Scheduler(services, limits, lambda task: detach(services.config, task))
        digests: list[Digest] = []

        def on_batch_end(batch: Batch) -> None:
            digests[:] = [digest_of(services, batch)]
            after_batch(services, digests[0])

        runner = Runner(
            services=services,
            scheduler=scheduler,
            session=order.session,
            interrupted=interrupted,
            on_run=on_run,
            on_batch_end=on_batch_end,
            before_looking=lambda: pulls.follow(services),
        )
        runner.batch()
        on_begun()
        why = runner.work(watch=order.watch)
    spent = sum(cost.amount for cost in services.ledger.costs(scheduler.started).values())
    route = services.ledger.route()
    closed = route.explain() if why == "route_closed" and not route.is_open else None
    return QueueRun(scheduler.started, dollars(spent), why, scheduler.problems, digests[0], closed)


def detach_runner(services: Services, order: QueueOrder) -> QueueRun:
    from cody.app.client.supervising import detach

    if is_held(services.folders.queue_lock):
        return QueueRun([], 0, "busy", {}, None, None)
    route = services.ledger.route()
    if not route.is_open and route.reason != "floor":
        return QueueRun([], 0, "route_closed", {}, None, route.explain())
    detach(services.config, order)
    return QueueRun([], 0, None, {}, None, None)


@dataclass(frozen=True)
class ChoreView(View):
    place: str
    title: str
    task: str
    check: str


@dataclass(frozen=True)
class Suggested(View):
    chores: list[ChoreView]
    notes: list[str]
    run_ids: list[str]


@dataclass(frozen=True)
class PlannedTask(View):
    name: str | None
    title: str
    tier: str
    after: list[str]
    budget_usd: float


@dataclass(frozen=True)
class PlanView(View):
    run: RunView  # the planner's
    file: str | None  # None while the planner has not finished
    tasks: list[PlannedTask]
    budget_usd: float
    run_ids: list[str]


def queue_suggest(client: Connection, *, add: bool = False) -> Suggested:
    """List chores from the project's failing tests and gauntlet; `add` queues them as spare."""
    from cody.backlog.lists import MOST_TASKS, Item
    from cody.backlog.suggestions import suggest
    from cody.base.config.project import load_project

    found = suggest(load_project(Path(client.project()), client.folders))
    items = [
        Item(it.task, it.key, {"focus": it.key, "accept_old_failures": it.accept_old_failures})
        for it in found.chores[:MOST_TASKS]
    ]
    run_ids = _add(client, items, {}, when="spare").run_ids if add else []
    chores = [ChoreView(it.place, it.task.split("\n")[0], it.task, it.check) for it in found.chores]
    return Suggested(chores, found.notes, run_ids)


def plan(client: Connection, task: str, *, add: bool = False, **options: Any) -> PlanView:
    """Have a read-only worker split a task into a checklist file; `add` queues its items."""
    from cody.backlog.adding import require_covered_host
    from cody.backlog.lists import read_items
    from cody.backlog.planning import INSTRUCTIONS, checklist_of
    from cody.base.config.tiers import tier_named

    with client.opened() as services:
        require_covered_host(services.config)
        config = services.config
    planning = {
        **options,
        "read_only": True,
        "caller": options.get("caller") or "plan",
    }
    run = work.run(client, f"{task}\n\n{INSTRUCTIONS}", **planning)
    if run.status != "no_changes":
        return PlanView(run, None, [], 0, [])
    text, file = checklist_of(run.record), Path(client.folders.state, "plans", f"{run.run_id}.md")
    write_atomically(file, text.encode(errors="replace"))
    try:
        items = read_items(text)
        tiers = [str(it.terms.get("tier", config.settings.worker.tier)).upper() for it in items]
        budgets = [tier_named(config, tier).budget for tier in tiers]
        terms = {"repo": run.root, "test": options.get("test")}
        run_ids = _add(client, items, terms).run_ids if add else []
    except CodyError as error:
        raise CodyError(
            msg("queue.mend_plan", error=error, file=file), code=error.code, file=str(file)
        ) from None
    tasks = [
        PlannedTask(item.name, item.text.split("\n")[0], tier, item.after, dollars(budget))
        for item, tier, budget in zip(items, tiers, budgets, strict=True)
    ]
    return PlanView(run, str(file), tasks, dollars(sum(budgets)), run_ids)
