"""The client's methods for a front end that shows runs live, and reviews their patches."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cody.client.patches import CheckView, PatchMethods
from cody.client.queue import QueueList, QueueMethods
from cody.client.records import RecordMethods
from cody.core import clock
from cody.core.errors import CodyError, Refused
from cody.core.files import stamp
from cody.core.locks import is_held
from cody.messages import msg
from cody.report.run_view import RunView, view_of
from cody.report.status import Overview
from cody.runs.log import Step
from cody.store.records import Run

if TYPE_CHECKING:
    from cody.report.board import Progress, Project
    from cody.report.diffs import FileDiff

DIFF_LINES = 6_000
STEPS_SHOWN = 30


class Comment(NamedTuple):
    """The user's words about one line of a patch."""

    path: str
    line: int
    text: str
    code: str = ""  # the line itself
    removed: bool = False  # `line` is then its number before the patch


@dataclass(frozen=True)
class Board:
    projects: list[Project]
    progress: dict[str, Progress]  # of the running ones, by id
    queue: QueueList
    overview: Overview
    roots: dict[str, str]  # the names of the projects that a task can be added to, by folder


@dataclass(frozen=True)
class Review:
    run: RunView
    task: str
    check: CheckView | None  # against the user's files as they are now
    tests_before: str | None  # the output on the start alone
    steps: list[Step]  # the last ones
    actions: list[str]  # the run's; with `land` for `apply` where only a merge can get it in


class ReviewMethods(QueueMethods, PatchMethods, RecordMethods):
    @property
    def zone(self) -> tzinfo | None:
        with self._opened() as services:
            return services.config.settings.credit.zone

    def version(self) -> str:
        """A cheap word that changes when runs, steps, the queue or money do, and every minute."""
        with self._opened() as services:
            running = services.runs.newest("running")
            logs = [os.path.join(self.folders.run(run.id), "log.jsonl") for run in running]
        stamps = map(stamp, [self.folders.snapshot, self.folders.config_file, *logs])
        return json.dumps([clock.now() // 60, is_held(self.folders.queue_lock), *stamps])

    def board(self) -> Board:
        """All that needs the user, what is running and the queue, by project."""
        from cody.report.board import by_project, grouped_runs, progress_of

        with self._opened() as services:
            groups, overview = grouped_runs(services), Overview(services)
            progress = {run.id: progress_of(services, run.id) for run in groups["running"]}
            here = self._own_project(services)
        projects = by_project(groups)
        roots = {here: Path(here).name} if here else {}
        roots |= {project.root: project.name for project in projects if project.root}
        return Board(projects, progress, self.queue_list(), overview, roots)

    def credit_figures(self) -> dict[str, Any]:
        """The values of the dashboard's charts. Their shape may change in any release."""
        from cody.report.dashboard.figures import credit_figures

        with self._opened() as services:
            return credit_figures(services, Overview(services))

    def run_page(self, run_id: str) -> Review:
        """All that `show` and `check` know of a run, with its whole task."""
        from cody.runs.folder import RunFolder

        run = self.show(run_id)
        record, task = run.record, RunFolder(self.folders, run.run_id).task
        check = self._check_for_review(run)
        needs_merge = check is not None and not check.ok
        return Review(
            run,
            task.read_text("utf-8", "replace") if task.exists() else run.title,
            check,
            record.baseline.text if record.baseline else None,
            self.log(run.run_id)[-STEPS_SHOWN:],
            [
                "land" if action == "apply" and needs_merge else action
                for action in [*run.actions, *["steer"] * _is_steerable(record)]
                if action != "rebase" or needs_merge
            ],
        )

    def file_diffs(self, run_id: str, *, patch_hash: str | None = None) -> list[FileDiff]:
        """Every file of a patch, with the lines of those that are neither generated nor huge."""
        from cody.report.diffs import file_diffs

        return file_diffs(self.as_seen(run_id, patch_hash).record, DIFF_LINES)

    def file_diff(self, run_id: str, number: int, *, patch_hash: str | None = None) -> FileDiff:
        """The file at that place in `file_diffs`, with its lines."""
        from cody.report.diffs import file_diff

        run = self.as_seen(run_id, patch_hash)
        if found := file_diff(run.record, number):
            return found
        raise CodyError(msg("patches.no_patch", run=run.run_id), code="no_patch")

    def as_seen(self, run_id: str, patch_hash: str | None, leg: int | None = None) -> RunView:
        """The run, unless its patch is another by now, or it has worked on since that leg."""
        with self._opened() as services:
            run = self._find(services, run_id)
        if patch_hash not in (None, run.patch_hash or "") or leg not in (None, run.leg):
            raise Refused(msg("web.changed_since", run=run.id), code="patch_changed")
        return view_of(run)

    def comment(
        self, run_id: str, comments: Sequence[Comment], text: str = "", **options: Any
    ) -> RunView:
        """Send comments on lines, and any general `text`, as one revision."""
        parts = [text.strip(), *(_comment_text(it) for it in comments if it.text.strip())]
        return self.revise(run_id, "\n\n".join(filter(None, parts)), **options)

    def _check_for_review(self, run: RunView) -> CheckView | None:
        if not run.files or "rebase" not in run.actions or not run.record.finished:
            return None
        try:
            return self.check(run.run_id, reviewed=True)
        except CodyError as error:  # such as a project that is gone
            return CheckView(run.run_id, False, [], [str(error)])


def _is_steerable(run: Run) -> bool:
    return run.status == "running" and run.kind == "run"


def _comment_text(comment: Comment) -> str:
    place = f"line {comment.line} before your change" if comment.removed else f"line {comment.line}"
    return f"On {comment.path}, {place}:\n> {comment.code}\n{comment.text.strip()}"
