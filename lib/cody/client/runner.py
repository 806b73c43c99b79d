"""Running the queue: in this process, or in one that outlives it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from cody.backlog.runner import Runner, only_runner
from cody.backlog.scheduler import Limits, Scheduler
from cody.client.supervising import detach
from cody.core.locks import is_held
from cody.core.money import dollars
from cody.notify.updates import after_batch
from cody.report.digest import Digest, digest_of
from cody.report.views import View
from cody.runs.orders import QueueOrder
from cody.services import Services
from cody.store.queue import Batch
from cody.store.records import Run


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
    with only_runner(services.folders) as is_only:
        if not is_only:
            return QueueRun([], 0, "busy", {}, None, None)
        limits = Limits(order.jobs, order.total, order.max_unreviewed, order.per_day)
        scheduler = Scheduler(services, limits, lambda task: detach(services.config, task))
        digests: list[Digest] = []

        def on_batch_end(batch: Batch) -> None:
            digests[:] = [digest_of(services, batch)]
            after_batch(services, digests[0])

        runner = Runner(services, scheduler, order.session, interrupted, on_run, on_batch_end)
        runner.batch()
        on_begun()
        why = runner.work(watch=order.watch)
    spent = sum(cost.amount for cost in services.ledger.costs(scheduler.started).values())
    route = services.ledger.route()
    closed = route.explain() if why == "route_closed" and not route.is_open else None
    return QueueRun(scheduler.started, dollars(spent), why, scheduler.problems, digests[0], closed)


def detach_runner(services: Services, order: QueueOrder) -> QueueRun:
    if is_held(services.folders.queue_lock):
        return QueueRun([], 0, "busy", {}, None, None)
    route = services.ledger.route()
    if not route.is_open and route.reason != "floor":
        return QueueRun([], 0, "route_closed", {}, None, route.explain())
    detach(services.config, order)
    return QueueRun([], 0, None, {}, None, None)
