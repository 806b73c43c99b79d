"""The client's functions for a front end that shows runs live, and reviews their patches."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cody.app.client.base import Connection
from cody.app.client.patches import CheckView, check
from cody.app.client.queue import QueueList, queue_list
from cody.app.client.records import log, show
from cody.app.report.proof import alike_expectations
from cody.app.report.run_view import RunView, view_of
from cody.app.report.status import Overview
from cody.base.core import clock
from cody.base.core.errors import CodyError, Refused
from cody.base.core.files import is_held, stamp
from cody.base.core.suites import Expectation
from cody.base.messages import msg
from cody.runs.log import Step
from cody.runs.orders import Task

if TYPE_CHECKING:
    from cody.app.report.board import Activity, ProjectRuns
    from cody.app.report.diffs import FileDiff
    from cody.landing.clashes import Clash

DIFF_LINES = 6_000
STEPS_SHOWN = 30  # of a run that is at work


class Comment(NamedTuple):
    """The user's words about one line of a patch."""

    path: str
    line: int
    text: str
    code: str = ""  # the line itself
    removed: bool = False  # `line` is then its number before the patch


@dataclass(frozen=True)
class Board:
    projects: list[ProjectRuns]
    activity: dict[str, Activity]  # of the running ones, by id
    clashes: dict[str, Clash]  # by id
    queue: QueueList
    overview: Overview
    roots: dict[str, str]  # the names of the projects that a task can be added to, by folder


@dataclass(frozen=True)
class RunPage:
    run: RunView
    task: str
    check: CheckView | None  # against the user's files as they are now
    expectations: list[tuple[Expectation, list[str]]]  # each with the tests that it is about
    tests_before: str | None  # the output on the start alone
    steps: list[Step]  # the last ones, while it works
    offers: list[str]  # what the user can do with it; see `app/report/offers.py`
    landed_with: list[RunView]  # what an undo of its landing would take back too
    queued: Task | None
    budget_left: int


@dataclass(frozen=True)
class PatchFiles:
    diffs: list[FileDiff]
    was_read_before: bool  # in another form
    since_read: bool  # the diffs have only what has changed since


def zone(client: Connection) -> tzinfo | None:
    with client.opened() as services:
        return services.config.settings.credit.zone


def version(client: Connection) -> str:
    """A cheap word that changes when runs, steps, the queue or money do, and every minute."""
    with client.opened() as services:
        running = services.runs.newest("running")
        logs = [os.path.join(client.folders.run(run.id), "log.jsonl") for run in running]
    stamps = map(stamp, [client.folders.snapshot, client.folders.config_file, *logs])
    return json.dumps([clock.now() // 60, is_held(client.folders.queue_lock), *stamps])


def board(client: Connection) -> Board:
    """All that needs the user, what is running and the queue, by project."""
    from cody.app.report.board import activity_of, by_project, grouped_runs, sort_out_clashes

    with client.opened() as services:
        groups, overview = grouped_runs(services), Overview(services)
        activity = {run.id: activity_of(services, run.id) for run in groups["running"]}
        here = client.own_project(services)
    clashes = sort_out_clashes(groups)
    projects = by_project(groups)
    roots = {here: Path(here).name} if here else {}
    roots |= {project.root: project.name for project in projects if project.root}
    return Board(projects, activity, clashes, queue_list(client), overview, roots)


def credit_figures(client: Connection) -> dict[str, Any]:
    """The values of the dashboard's charts. Their shape may change in any release."""
    from cody.app.report.dashboard.figures import credit_figures

    with client.opened() as services:
        return credit_figures(services, Overview(services))


def run_page(client: Connection, run_id: str) -> RunPage:
    """All that `show` and `check` know of a run, with its whole task."""
    from cody.app.report.offers import offers
    from cody.backlog.adding import queued_task
    from cody.landing.undo import landed_with
    from cody.runs.folder import RunFolder

    run = show(client, run_id)
    record, file = run.record, RunFolder(client.folders, run.run_id).task
    check = _check_for_review(client, run)
    with client.opened() as services:
        queued = queued_task(services, record) if run.status == "queued" else None
        others = landed_with(services.runs, record)
    return RunPage(
        run=run,
        task=file.read_text("utf-8", "replace") if file.exists() else run.title,
        check=check,
        expectations=alike_expectations(record),
        tests_before=record.proof.baseline.text if record.proof.baseline else None,
        steps=log(client, run.run_id)[-STEPS_SHOWN:] if run.status == "running" else [],
        offers=offers(record, check.findings if check else []),
        landed_with=[view_of(other) for other in others],
        queued=queued,
        budget_left=max(0, record.terms.budget - record.cost),
    )


def file_diffs(
    client: Connection, run_id: str, *, patch_hash: str | None = None, since_read: bool = False
) -> PatchFiles:
    """Every file of a patch, with the lines of those that are neither generated nor huge."""
    from cody.app.report.diffs import file_diffs
    from cody.workspace.patch.reading import last_read

    run = as_seen(client, run_id, patch_hash).record
    was_read = bool(run.patch and last_read(Path(run.patch).parent, run.patch_hash))
    diffs = file_diffs(run, DIFF_LINES, since_read=since_read)
    return PatchFiles(diffs, was_read, was_read and since_read)


def file_diff(
    client: Connection,
    run_id: str,
    number: int,
    *,
    patch_hash: str | None = None,
    more: Sequence[range] = (),
    since_read: bool = False,
) -> FileDiff:
    """The file with that number in `file_diffs`, with its lines and `more` unchanged ones."""
    from cody.app.report.diffs import file_diff

    run = as_seen(client, run_id, patch_hash)
    if found := file_diff(run.record, number, more, since_read=since_read):
        return found
    raise CodyError(msg("patches.no_patch", run=run.run_id), code="no_patch")


def as_seen(
    client: Connection, run_id: str, patch_hash: str | None, leg: int | None = None
) -> RunView:
    """The run, unless its patch is another by now, or it has worked on since that leg."""
    with client.opened() as services:
        run = client.find(services, run_id)
    if patch_hash not in (None, run.patch_hash or "") or leg not in (None, run.progress.leg):
        raise Refused(msg("web.changed_since", run=run.id), code="patch_changed")
    return view_of(run)


def with_comments(text: str, comments: Sequence[Comment]) -> str:
    """One message for a worker."""
    parts = [text.strip(), *(_comment_text(it) for it in comments if it.text.strip())]
    return "\n\n".join(filter(None, parts))


def _check_for_review(client: Connection, run: RunView) -> CheckView | None:
    if not run.files or "rebase" not in run.actions:
        return None
    try:
        return check(client, run.run_id, reviewed=True)
    except CodyError as error:  # such as a project that is gone
        return CheckView(run.run_id, False, [], [str(error)])


def _comment_text(comment: Comment) -> str:
    place = f"line {comment.line} before your change" if comment.removed else f"line {comment.line}"
    return f"On {comment.path}, {place}:\n> {comment.code}\n{comment.text.strip()}"
