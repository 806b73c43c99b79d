"""A leg from its start to its settlement: a new task, an answer or a revision.

`supervisor.py` has what happens in between.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator

from cody.core import clock
from cody.core.errors import CodyError, NotWaiting
from cody.core.files import write_atomically
from cody.core.secrets import mask
from cody.messages import msg
from cody.runs import briefing, rule_files, state
from cody.runs.folder import Busy, RunFolder, record_patch
from cody.runs.inbox import Inbox
from cody.runs.leg import Leg
from cody.runs.orders import FollowUp, Task, Watcher
from cody.runs.parents import build_on, start_layers
from cody.runs.plan import Plan, copy_options, plan_leg, plan_run
from cody.runs.rebasing import catch_up
from cody.runs.recovery import settle
from cody.runs.supervisor import supervise
from cody.services import Services
from cody.store.records import Run
from cody.worker.launch import config_folder
from cody.workspace.copy import Workspace, create_workspace
from cody.workspace.idle import rebuild_copy
from cody.workspace.patch import empty_patch


class ReplyNotUsed(CodyError):
    """The API route closed before an answer or a revision had cost anything."""

    exit_code = 3
    code = "route_closed"


def start_run(services: Services, task: Task, watcher: Watcher) -> Run:
    """Check the task, hold its budget, copy the project, supervise the worker, and settle."""
    run, plan = plan_run(services.config, task)
    build_on(services, run, task.on)
    rules = rule_files.required_rules(services.config, run.project)
    run.rule_files = list(rules)
    leg = Leg(services, run, watcher)
    with leg.folder.owned():
        if queued := services.runs.get(run.id):
            state.require(queued, "start")  # under the lock, so that a task starts only once
            run.created_at = queued.created_at
        leg.hold(task.urgency)
        leg.begin("start")
        try:
            workspace = _fill_folder(
                leg, plan, briefing.with_context(task.text, task.context), rules
            )
        except (Exception, KeyboardInterrupt) as error:
            leg.stop_for(error)
            settle(services, run)
            leg.folder.remove()
            raise
        watcher.on_begun(run)
        supervise(leg, plan, workspace)
        return _end(leg)


def _end(leg: Leg) -> Run:
    """Save the outcome, drop the copy and settle. Those who wait for the run wait for all three."""
    leg.run.ended_at = clock.now()
    leg.services.runs.save(leg.run)
    leg.folder.drop_idle_copy()
    return settle(leg.services, leg.run)


def _fill_folder(leg: Leg, plan: Plan, task: str, rules: dict[str, str]) -> Workspace:
    folder = leg.folder
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(folder.task, mask(task).encode(errors="replace"))
    rule_files.hand_over(rules, folder.rules)
    leg.note(msg("runs.copying"))
    options = copy_options(leg.services.config, plan.project)
    parents = start_layers(leg.services, leg.run)
    workspace = create_workspace(plan.project.root, folder.path, **vars(options), on=parents)
    leg.run.withheld = list(workspace.encrypted)
    record_patch(leg.run, empty_patch(workspace))
    return workspace


def continue_run(
    services: Services,
    order: FollowUp,
    watcher: Watcher,
    resume: Callable[[Leg, FollowUp, str], None] | None = None,
) -> Run:
    """Give an answer or feedback to the run's conversation, and settle.

    `resume` does the work in place of the worker, as for an ask.
    """
    with claimed(services, order) as run:
        has_moved = _should_catch_up(services, run, order) and catch_up(services, run)
        leg, before = Leg(services, run, watcher), run.model_copy(deep=True)
        forget_reply = checkpoint(leg.folder)
        run.leg += 1
        run.session, run.caller = order.session or run.session, run.caller or order.caller
        text = mask(order.text)
        is_answer = order.verb == "answer"
        message = briefing.answers(run.questions, text) if is_answer else briefing.feedback(text)
        message += f"\n\n{briefing.MOVED_ON}" * has_moved
        (resume or resume_worker)(leg, order, message)
        if not (run.refused and run.patch_hash == before.patch_hash):
            return _end(leg)
        forget_reply()
        before.unsaved_events.append("restore")
        settle(services, before)
        raise ReplyNotUsed(run.reason, run_id=run.id, status=before.public_status)


def _should_catch_up(services: Services, run: Run, order: FollowUp) -> bool:
    """A rebase voids the patch's evidence, so a revision that gets no hold must not cause one."""
    budget = max(1, max(0, run.budget - run.cost) + (order.budget or 0))
    route = services.ledger.route(budget=budget, emergency=order.urgency is not None)
    return order.verb == "revise" and run.has_patch and route.is_open


def checkpoint(folder: RunFolder) -> Callable[[], None]:
    """Returns a function that cuts the task and the conversations back to their length now."""
    files = [
        *folder.path.glob("task.md"),
        *config_folder(folder.private).glob("projects/*/*.jsonl"),
    ]
    sizes = {file: file.stat().st_size for file in files}

    def restore() -> None:
        for file, size in sizes.items():
            os.truncate(file, size)

    return restore


@contextlib.contextmanager
def claimed(services: Services, order: FollowUp) -> Iterator[Run]:
    """Lock the run, if it is still as the user saw it, so that an answer counts once."""
    _require_open(services.runs.find(order.run_id), order)
    with contextlib.ExitStack() as claim:
        try:
            claim.enter_context(RunFolder(services.folders, order.run_id).owned())
        except Busy:
            _require_open(services.runs.find(order.run_id), order)
            raise
        yield _require_open(services.runs.find(order.run_id), order)


def _require_open(run: Run, order: FollowUp) -> Run:
    if order.verb == "answer" and (run.status == "expired" or state.has_expired(run)):
        fix = msg("runs.go_on", run=run.id) if run.kind == "run" else msg("runs.ask_again")
        raise NotWaiting(msg("runs.questions_expired", run=run.id, fix=fix))
    state.require(run, order.verb)
    if order.verb == "answer" and run.leg != order.leg:
        raise NotWaiting(msg("runs.other_questions", run=run.id))
    return run


def resume_worker(leg: Leg, order: FollowUp, message: str) -> None:
    run = leg.run
    workspace = leg.folder.workspace(run)
    plan = plan_leg(leg.services.config, run)
    rebuild_copy(workspace)
    if order.verb == "revise":
        _reopen(run, plan, order)
    if order.test:
        run.use_test_command(order.test)
        leg.folder.policy.unlink(missing_ok=True)  # its allowlist has the old command
        message += f"\n\n{briefing.test_command(run)}"
    leg.hold(order.urgency)
    Inbox(leg.folder.path).open()
    leg.begin(order.verb)
    leg.folder.add_to_task(order.text)
    leg.watcher.on_begun(run)
    supervise(leg, plan, workspace, message)


def _reopen(run: Run, plan: Plan, order: FollowUp) -> None:
    """Send the feedback to the last role that edited. The roles after it start afresh."""
    run.budget = max(run.budget, run.cost) + (order.budget or 0)
    editors = [at for at, role in enumerate(plan.roles[: run.stage + 1]) if role.edits]
    run.stage = max(editors, default=run.stage)
    run.conversations = {at: name for at, name in run.conversations.items() if at <= run.stage}
    run.forced = run.branch = None
    del run.ladder[len(run.failed_attempts) + 1 :]  # work that the user has read is not redone
