"""The real queue, scheduler and ledger, with runs that only hold, spend and end."""

import contextlib
import json
import random

from cody.backlog.scheduler import RunnerLimits, Scheduler
from cody.base.core.clock import HOUR
from cody.base.core.money import USD
from cody.base.core.route import RouteClosed
from cody.base.store.money_types import Usage
from cody.base.store.queue import Entry
from cody.base.store.records import ChangedFile, Run
from cody.runs import state
from cody.runs.leg import settle
from cody.runs.orders import Task
from tests.money.credit.account import MONTHLY, nano, request_for, seoul

A_PATCH = {"patch": __file__, "files": [ChangedFile(path="a.py", kind="modified")]}


class Backlog:
    def __init__(self, account, **limits):
        self.account, self.services = account, account.services
        self.spenders, self.tasks = {}, {}
        self.scheduler = Scheduler(self.services, RunnerLimits(**limits), self._start)

    def add(self, run_id, budget=5, *, priority=0, spare=False, after=(), root="/", branch=None):
        self.account.record(run_id, status="queued", budget=nano(budget))
        task = Task(text="A task", repo=root, queued_as=run_id)
        entry = Entry(run_id, priority, spare, nano(budget), root, branch, list(after))
        self.services.queue.add(entry, run_id, task.model_dump_json())

    def _start(self, task):
        run = self.services.runs.find(task.queued_as)
        self.spenders[run.id] = self.account.spender(task.budget / USD, run.id)
        self.tasks[run.id] = task
        state.move(run, "start")
        self.services.runs.save(run)

    def fill(self):
        """Start all that can start. Returns their ids, and why no more did."""
        before = len(self.scheduler.started)
        while (pause := self.scheduler.start_next(lambda: 1)) is None:
            pass
        return self.scheduler.started[before:], pause

    def end(self, run_id, dollars=0, event="finish", **fields):
        spender = self.spenders.pop(run_id)
        if amount := min(nano(dollars), spender.hold.amount):
            spender.charge(spender.reserve(request_for(amount)), Usage(output_tokens=amount))
        run = Run.from_fields(
            **json.loads(self.services.runs.find(run_id).dump()) | A_PATCH | fields
        )
        state.move(run, event)
        settle(self.services, run)

    def review_all(self):
        for run in self.services.runs.newest("ready"):
            state.move(run, "apply")
            self.services.runs.save(run)


def month(account, seed, *, tasks=400, max_unreviewed=0, reviews_at=(9, 18)):
    """One cycle of $200, half an hour at a time. Yields the moment, the balance and the floor.

    The user spends irregularly in the daytime. A spare task takes half an hour and costs up to $3.
    """
    dice = random.Random(seed)
    account.go_to("2026-10-17 00:00")
    ledger = account.open(MONTHLY)
    backlog = Backlog(account, max_unreviewed=max_unreviewed)
    with account.services.database.transaction():
        for number in range(tasks):
            backlog.add(f"s{number:03}", spare=True)
    for step in range(int((seoul("2026-11-17 00:00") - account.now) / HOUR * 2)):
        hour = step / 2 % 24
        for run_id in list(backlog.spenders):
            backlog.end(run_id, dice.uniform(0.3, 3))
        if hour in reviews_at:
            backlog.review_all()
        if 9 <= hour < 22 and dice.random() < 0.05:
            with contextlib.suppress(RouteClosed):
                account.spend(round(dice.expovariate(1 / 2.2) + 0.01, 2))
        route = ledger.route()
        yield account.now, route.standing["balance"], route.floor
        backlog.fill()
        account.now += HOUR / 2
