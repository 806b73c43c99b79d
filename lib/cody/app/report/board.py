"""What needs the user, by project: the order in which the pages list runs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from cody.app.report.run_view import RunView, view_of
from cody.base.core.logs import last_lines
from cody.base.messages import from_json
from cody.base.store.records import Run, Status
from cody.runs import state
from cody.runs.folder import RunFolder
from cody.runs.services import Services

Group = Literal["questions", "review", "failures", "running", "queue", "done"]
GROUPS: tuple[Group, ...] = get_args(Group)
DONE_SHOWN = 15
_OPEN: tuple[Status, ...] = (
    "queued",
    "running",
    "waiting",
    "ready",
    "review_required",
    "undone",
    *state.UNFINISHED,
)
_DONE: tuple[Status, ...] = ("applied", "no_changes", "discarded")


@dataclass(frozen=True)
class Progress:
    since: float  # the start of the leg
    step: str


@dataclass(frozen=True)
class ProjectRuns:
    name: str
    root: str  # empty for asks
    groups: dict[Group, list[RunView]] = field(default_factory=dict)


def group_of(run: Run) -> Group:
    live: dict[Status, Group] = {"waiting": "questions", "running": "running", "queued": "queue"}
    if run.status in live:
        return live[run.status]
    if run.status not in _OPEN or not (run.has_patch or _failed_to_start(run)):
        return "done"
    return "failures" if run.status in state.UNFINISHED or state.is_failing(run) else "review"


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


def by_project(groups: dict[Group, list[Run]]) -> list[ProjectRuns]:
    """The project with the most urgent run comes first."""
    projects: dict[str, ProjectRuns] = {}
    for group, runs in groups.items():
        for run in runs:
            root = run.root if run.kind == "run" else ""
            project = projects.setdefault(
                root, ProjectRuns(run.terms.project if root else "", root)
            )
            project.groups.setdefault(group, []).append(view_of(run))
    return list(projects.values())


def progress_of(services: Services, run_id: str) -> Progress:
    last: dict[str, Any] = next(last_lines(str(RunFolder(services.folders, run_id).log)), {})
    return Progress(services.runs.running_since(run_id), from_json(last.get("text", "")))
