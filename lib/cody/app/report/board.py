"""What needs the user, by project: the order in which the pages list runs."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from cody.app.report.run_view import RunView, view_of
from cody.base.core.logs import last_lines
from cody.base.messages import from_json
from cody.base.store.records import Run, Status
from cody.landing.clashes import Clash, clashes
from cody.proof.verdict import verdict_of
from cody.runs import state
from cody.runs.folder import RunFolder
from cody.runs.services import Services

Group = Literal[
    "questions",
    "proven",
    "holds",
    "read",
    "clashes",
    "failures",
    "sent",
    "running",
    "queue",
    "done",
]
GROUPS: tuple[Group, ...] = get_args(Group)
LANDABLE: tuple[Group, ...] = ("proven", "holds", "read")
UNDECIDED: tuple[Group, ...] = ("questions", *LANDABLE, "clashes", "failures")
DONE_SHOWN = 15
_LIVE: dict[Status, Group] = {"waiting": "questions", "running": "running", "queued": "queue"}
_OPEN: tuple[Status, ...] = (*_LIVE, "ready", "review_required", "undone", *state.UNFINISHED)
_DONE: tuple[Status, ...] = ("applied", "no_changes", "discarded", "merged", "closed")


@dataclass(frozen=True)
class Activity:
    since: float  # the start of the leg
    step: str


@dataclass(frozen=True)
class ProjectRuns:
    name: str
    root: str  # empty for asks
    groups: dict[Group, list[RunView]] = field(default_factory=dict)

    @property
    def undecided(self) -> list[RunView]:
        return [run for group in UNDECIDED for run in self.groups.get(group, ())]

    @functools.cached_property
    def landable(self) -> set[str]:
        """The ids of those that can be chosen for a landing."""
        runs = (run for group in LANDABLE for run in self.groups.get(group, ()))
        return {run.run_id for run in runs if run.can_apply}

    @property
    def cost(self) -> int:
        """Of the runs that wait for a decision."""
        return sum(run.record.cost for run in self.undecided)


def group_of(run: Run) -> Group:
    if run.status in _LIVE:
        return _LIVE[run.status]
    if run.status not in _OPEN or not (run.has_patch or _failed_to_start(run)):
        return "done"
    if run.status in state.UNFINISHED or state.is_failing(run):
        return "failures"
    return "sent" if run.delivery.branch else _group_by_verdict(run)


def _group_by_verdict(run: Run) -> Group:
    if run.delivery.left_out and run.delivery.left_out.reason == "tests":
        return "clashes"
    verdict = verdict_of(run)
    # What the user has taken back, or must read first, does not land with the proven ones.
    needs_no_look = state.can_apply(run) and not run.has_strict_tier and run.status != "undone"
    return verdict if needs_no_look and verdict in ("proven", "holds") else "read"


def _failed_to_start(run: Run) -> bool:
    return (
        run.kind == "run" and not run.patch and run.progress.stop_reason not in (None, "cancelled")
    )


def grouped_runs(services: Services) -> dict[Group, list[Run]]:
    """All that are open, oldest first or as queued, and the newest that are dealt with."""
    groups: dict[Group, list[Run]] = {group: [] for group in GROUPS}
    with services.database.transaction(writing=False):
        for run in services.runs.newest(_OPEN)[::-1]:
            groups[group_of(run)].append(run)
        done = [*groups["done"], *services.runs.last_changed(_DONE, DONE_SHOWN)]
        places = {entry.run_id: at for at, entry in enumerate(services.queue.entries())}
    groups["queue"].sort(key=lambda run: places.get(run.id, 0))
    done.sort(
        key=lambda run: run.delivery.applied_at or run.ended_at or run.created_at, reverse=True
    )
    return groups | {"done": done[:DONE_SHOWN]}


def sort_out_clashes(groups: dict[Group, list[Run]]) -> dict[str, Clash]:
    """Find the clashes. A patch that does not fit the user's own files moves to their group."""
    found = _clashes_among([run for group in LANDABLE for run in groups[group]])
    unfit = {run_id for run_id, clash in found.items() if not clash.runs}
    for group in LANDABLE:
        groups["clashes"] += [run for run in groups[group] if run.id in unfit]
        groups[group] = [run for run in groups[group] if run.id not in unfit]
    return found


def _clashes_among(runs: list[Run]) -> dict[str, Clash]:
    projects: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.created_at):
        if not run.delivery.landings:
            projects.setdefault(run.root, []).append(run)
    found: dict[str, Clash] = {}
    for root, waiting in projects.items():
        found |= clashes(Path(root), waiting)
    return found


def by_project(groups: dict[Group, list[Run]]) -> list[ProjectRuns]:
    """The project with the most urgent run comes first."""
    projects: dict[str, ProjectRuns] = {}
    for group, runs in groups.items():
        for run in runs:
            root = run.project_root if run.kind == "run" else ""
            project = projects.setdefault(
                root, ProjectRuns(run.terms.project if root else "", root)
            )
            project.groups.setdefault(group, []).append(view_of(run))
    return list(projects.values())


def activity_of(services: Services, run_id: str) -> Activity:
    steps = last_lines(str(RunFolder(services.folders, run_id).log))
    last: dict[str, Any] = next((step for step in steps if step.get("kind") != "output"), {})
    return Activity(services.runs.running_since(run_id), from_json(last.get("text", "")))
