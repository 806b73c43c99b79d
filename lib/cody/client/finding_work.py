"""The client's methods that come up with tasks for the queue."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cody.client.queue import QueueMethods
from cody.client.work import RunOptions, Terms
from cody.core.errors import CodyError
from cody.core.files import write_atomically
from cody.core.money import dollars
from cody.messages import msg
from cody.report.run_view import RunView
from cody.report.views import View

if TYPE_CHECKING:
    from typing_extensions import Unpack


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


class FindingWorkMethods(QueueMethods):
    def queue_suggest(self, *, add: bool = False) -> Suggested:
        """List chores from the project's failing tests and gauntlet; `add` queues them as spare."""
        from cody.backlog.lists import MOST_TASKS, Item
        from cody.backlog.suggestions import suggest
        from cody.config.project import load_project

        found = suggest(load_project(Path(self._project()), self.folders))
        items = [
            Item(it.task, it.key, {"focus": it.key, "accept_old_failures": it.accept_old_failures})
            for it in found.chores[:MOST_TASKS]
        ]
        run_ids = self._add(items, {}, when="spare").run_ids if add else []
        chores = [
            ChoreView(it.place, it.task.split("\n")[0], it.task, it.check) for it in found.chores
        ]
        return Suggested(chores, found.notes, run_ids)

    def plan(self, task: str, *, add: bool = False, **options: Unpack[RunOptions]) -> PlanView:
        """Have a read-only worker split a task into a checklist file; `add` queues its items."""
        from cody.backlog.adding import require_covered_host
        from cody.backlog.lists import read_items
        from cody.backlog.planning import INSTRUCTIONS, checklist_of
        from cody.config.tiers import tier_named

        with self._opened() as services:
            require_covered_host(services)
            config = services.config
        planning: RunOptions = {
            **options,
            "read_only": True,
            "caller": options.get("caller") or "plan",
        }
        run = self.run(f"{task}\n\n{INSTRUCTIONS}", **planning)
        if run.status != "no_changes":
            return PlanView(run, None, [], 0, [])
        text, file = checklist_of(run.record), Path(self.folders.state, "plans", f"{run.run_id}.md")
        write_atomically(file, text.encode(errors="replace"))
        try:
            items = read_items(text)
            tiers = [str(it.terms.get("tier", config.settings.worker.tier)).upper() for it in items]
            budgets = [tier_named(config, tier).budget for tier in tiers]
            terms: Terms = {"repo": run.root, "test": options.get("test")}
            run_ids = self._add(items, terms).run_ids if add else []
        except CodyError as error:
            raise CodyError(
                msg("queue.mend_plan", error=error, file=file), code=error.code, file=str(file)
            ) from None
        tasks = [
            PlannedTask(item.name, item.text.split("\n")[0], tier, item.after, dollars(budget))
            for item, tier, budget in zip(items, tiers, budgets, strict=True)
        ]
        return PlanView(run, str(file), tasks, dollars(sum(budgets)), run_ids)
