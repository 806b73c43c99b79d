"""Choosing and starting the next queued task, within a runner's limits."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cody.base.core import clock
from cody.base.core.cycles import day_bounds, local
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.money import USD
from cody.base.core.roots import repository_root
from cody.base.core.route import Route
from cody.base.messages import msg
from cody.base.store.queue import Entry
from cody.base.store.records import Run
from cody.money.credit.balance import pace
from cody.money.credit.ledger import Ledger
from cody.runs import state
from cody.runs.orders import Task
from cody.runs.pauses import pauses
from cody.runs.services import Services
from cody.workspace.git.calls import branch_tip, current_branch, worktree_with

FAILURES_IN_A_ROW = 3
LEAST_BUDGET = USD  # that a task is cut down to
FIRST_PAUSE, LONGEST_PAUSE = 5, 300  # seconds, after a rate limit

# Why nothing starts now. The first three pass by themselves.
Pause = Literal[
    "jobs",
    "holds",
    "rate_limit",
    "empty",
    "blocked",
    "pace",
    "unreviewed",
    "floor",
    "total",
    "codex_runs",
    "failures",
    "route_closed",
]


def has_spare_credit(ledger: Ledger, route: Route) -> bool:
    """Whether spending now takes only credit that would otherwise expire."""
    with ledger.history(or_local=True) as history:
        todays = pace(history, route, ledger.credit, route.now)
    return todays is not None and (route.burning or route.standing["spent_today"] < todays)


class Obstacles:
    """Judges entries at one moment, and asks about each parent and project once."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._has_spare: bool | None = None
        self._run = functools.cache(services.runs.find)
        self._paused = pauses(services.folders)
        self._is_gone = functools.cache(_is_gone)

    def of(self, entry: Entry) -> str | None:
        """Why the task must wait, in words that name the way out."""
        for parent in map(self._run, entry.parents):
            if parent.status in ("queued", "running", "waiting"):
                return msg("queue.waits_for", run=parent.id)
            if not _can_be_built_on(parent):
                fix = state.next_step(parent) or f"cody discard {entry.run_id}"
                return msg(
                    "queue.held_back", run=parent.id, status=state.status_word(parent), fix=fix
                )
        if entry.branch and self._is_gone(Path(entry.root), entry.branch):
            return msg("queue.branch_gone", branch=entry.branch, run=entry.run_id)
        return self._pause_of(entry)

    def _pause_of(self, entry: Entry) -> str | None:
        for name, until in self._paused.items():
            if name in self._run(entry.run_id).terms.unmetered:
                at = local(until, self._services.config.settings.credit.zone)
                return msg("worker.paused", name=name, at=f"{at:%Y-%m-%d %H:%M}")
        return None

    def of_money(self, entry: Entry, route: Route) -> str | None:
        """The same for the credit."""
        if entry.spare and route.expires_at is None:
            return msg("queue.never_spare")
        if entry.spare and self._has_spare is None:
            self._has_spare = has_spare_credit(self._services.ledger, route)
        if entry.spare and not self._has_spare:
            return msg("queue.waits_for_pace")
        if entry.budget > route.room + route.standing["held"]:
            return msg("queue.waits_for_credit")
        return None

    def patches_under(self, entry: Entry) -> list[str]:
        """The parents whose patches are not in the user's files yet."""
        return [
            it.id for it in map(self._run, entry.parents) if it.files and it.status != "applied"
        ]


def _is_gone(root: Path, branch: str) -> bool:
    is_there = not repository_root(root) or current_branch(root) == branch
    return root.is_dir() and not (is_there or branch_tip(root, branch))


def _where_to_start(task: Task, branch: str) -> str:
    """In the worktree that has the branch checked out, else the task's own, else the main one."""
    own = Path(task.repo if Path(task.repo).is_dir() else task.repository or task.repo)
    top = repository_root(own) if own.is_dir() and branch else None
    if top and (worktree := worktree_with(own, branch)):
        there = worktree / own.resolve().relative_to(top)
        return str(there if there.is_dir() else own)
    return str(own)


def _can_be_built_on(parent: Run) -> bool:
    is_good = parent.progress.finished and parent.has_patch and not state.is_failing(parent)
    return parent.status == "applied" or is_good


@dataclass(frozen=True)
class RunnerLimits:
    jobs: int = 2
    total: int | None = None
    max_unreviewed: int = 20  # 0 for no limit
    per_day: bool = False  # the total also counts what earlier runners have started today
    codex_runs: int = 10  # `total` cannot bound those


class Scheduler:
    """One runner's decisions. `start` returns once the run has its hold, or raises."""

    def __init__(
        self, services: Services, limits: RunnerLimits, start: Callable[[Task], object]
    ) -> None:
        self.started: list[str] = []
        self.problems: dict[str, str] = {}  # by run: why it could not be started
        self._services, self._limits, self._start = services, limits, start
        self._unjudged: set[str] = set()
        self._failures = 0
        self._unmetered, self._has_held_back = 0, False
        self._jobs = limits.jobs
        self._pause, self._paused_until = FIRST_PAUSE, 0.0

    def start_next(self, batch: Callable[[], int]) -> Pause | None:
        """Start one task as part of the batch, or say why none can start."""
        self._judge_ended_runs()
        route = self._services.ledger.route()
        choice = self.next_entry(route)
        return choice if isinstance(choice, str) else self._begin(choice, batch())

    def next_entry(self, route: Route) -> Entry | Pause:
        return self._limit_reached(route) or self._choose(route)

    def _choose(self, route: Route) -> Entry | Pause:
        """The first task that could ever fit. If holds are in its way, no other overtakes it."""
        left_now, left_later = (max(0, left) for left in self._left_of_total())
        spare = has_spare_credit(self._services.ledger, route)
        room_later = route.room + route.standing["held"]
        if entry := self._first(spare=spare, most=min(room_later, left_later)):
            return entry if entry.budget <= min(route.room, left_now) else "holds"
        if entry := self._first(spare=spare):
            return "total" if entry.budget > left_later else _last_dollars(entry, route, left_now)
        if self._first(spare=True):
            return "pace"
        return "codex_runs" if self._has_held_back else "blocked"

    def _first(self, *, spare: bool, most: float = math.inf) -> Entry | None:
        obstacles, entries = (
            Obstacles(self._services),
            self._services.queue.entries(spare=spare, most=most),
        )
        free = (it for it in entries if it.run_id not in self.problems and not obstacles.of(it))
        return next(filter(self._is_within_codex_runs, free), None)

    def _is_within_codex_runs(self, entry: Entry) -> bool:
        is_used_up = self._unmetered >= self._limits.codex_runs
        is_held_back = is_used_up and bool(self._services.runs.find(entry.run_id).terms.unmetered)
        self._has_held_back |= is_held_back
        return not is_held_back

    def _limit_reached(self, route: Route) -> Pause | None:
        queue = self._services.queue
        running, is_empty = len(queue.running()), queue.is_empty()
        limits: dict[Pause, bool] = {
            "empty": is_empty,
            "route_closed": not route.is_open and route.reason != "floor",
            "failures": self._failures >= FAILURES_IN_A_ROW,
            "jobs": running >= self._jobs,
            "unreviewed": self._has_too_much_to_review(running),
            "rate_limit": clock.now() < self._paused_until,
        }
        return next((pause for pause, applies in limits.items() if applies), None)

    def _has_too_much_to_review(self, running: int) -> bool:
        most = self._limits.max_unreviewed
        return bool(most) and running + self._services.queue.unreviewed() >= most

    def _left_of_total(self) -> tuple[float, float]:
        """Now, and once the open holds are released."""
        if self._limits.total is None:
            return math.inf, math.inf
        ledger, own = self._services.ledger, set(self.started)
        if self._limits.per_day:
            midnight = day_bounds(clock.now(), self._services.config.settings.credit.zone)[0]
            own = {*self._services.queue.started_since(midnight)}
        # An answer will hold the rest of the budget again, whenever it comes.
        waiting = (run for run in self._services.runs.newest("waiting") if run.id in own)
        committed = ledger.committed(own)
        left = self._limits.total - sum(max(0, run.terms.budget - run.cost) for run in waiting)
        return left - committed, left - sum(cost.amount for cost in ledger.costs(own).values())

    def _begin(self, entry: Entry, batch: int) -> Pause | None:
        queue, run_id = self._services.queue, entry.run_id
        if not (stored := queue.task(run_id)):
            return None  # it was cancelled this instant
        now = {"budget": entry.budget, "on": Obstacles(self._services).patches_under(entry)}
        task, branch = Task(**json.loads(stored) | now), entry.branch or ""
        task = task.model_copy(update={"added_on": branch, "repo": _where_to_start(task, branch)})
        queue.set_batch(run_id, batch)
        fault_point("queue.chosen")
        try:
            self._start(task)
        except CodyError as error:
            if error.code in ("route_closed", "busy", "wrong_status"):
                return "holds"  # someone else was quicker, so look again
            if self._services.runs.find(run_id).status == "queued":
                self.problems[run_id] = str(error)
                self._failures += 1
                queue.set_batch(run_id, None, str(error))
                return None
        self.started.append(run_id)
        self._unmetered += bool(self._services.runs.find(run_id).terms.unmetered)
        self._unjudged.add(run_id)
        fault_point("queue.started")
        return None

    def _judge_ended_runs(self) -> None:
        runs = map(self._services.runs.find, self._unjudged)
        ended = [run for run in runs if run.status != "running"]
        for run in sorted(ended, key=lambda run: run.ended_at or 0):
            self._unjudged.remove(run.id)
            if self._failures < FAILURES_IN_A_ROW and run.progress.stop_reason != "usage_limit":
                self._failures = self._failures + 1 if run.status in state.UNFINISHED else 0
            self._adapt_speed(run)

    def _adapt_speed(self, run: Run) -> None:
        """Halve the jobs and pause after a rate limit; take one more job after a run without."""
        if run.progress.rate_limited:
            self._jobs = max(1, self._jobs // 2)
            self._paused_until = clock.now() + self._pause
            self._pause = min(LONGEST_PAUSE, self._pause * 2)
        else:
            self._jobs, self._pause = min(self._limits.jobs, self._jobs + 1), FIRST_PAUSE


def _last_dollars(entry: Entry, route: Route, left_of_total: float) -> Entry | Pause:
    """A spare task that does not fit gets what the burn window has left, which would be lost."""
    budget = int(min(route.room, left_of_total))
    is_worth_it = entry.spare and route.burning and budget >= LEAST_BUDGET
    return entry._replace(budget=budget) if is_worth_it and not route.standing["held"] else "floor"
