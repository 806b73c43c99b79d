"""A leg from its start to its settlement: a new task, an answer or a revision.

`supervisor.py` has what happens in between.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from cody.core import clock
from cody.core.errors import CodyError, NotWaiting
from cody.core.files import write_atomically
from cody.core.secrets import mask
from cody.messages import msg
from cody.runs import briefing, rule_files, state
from cody.runs.folder import Busy, RunFolder, record_patch
from cody.runs.inbox import Inbox
from cody.runs.leg import CutShort, Leg
from cody.runs.orders import FollowUp, Task, Watcher
from cody.runs.parents import build_on, start_layers
from cody.runs.plan import Plan, copy_options, plan_leg, plan_run
from cody.runs.rebasing import catch_up, freeze_leftovers
from cody.runs.recovery import settle
from cody.runs.rollback import Rollback
from cody.runs.sandbox import Sandbox
from cody.runs.supervisor import Supervisor, supervise
from cody.services import Services
from cody.store.records import Run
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
    workspace = create_workspace(plan.project.root, folder.path, options, parents)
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
        rollback = Rollback(services, run.id, outlives_a_kill=False)
        catches_up = _should_catch_up(services, run, order) and _holds_all_work(services, run)
        status, leg = run.public_status, Leg(services, run, watcher)
        rollback.save(run, with_files=catches_up)
        try:
            message = _reply(run, order, has_moved=catches_up and catch_up(services, run))
            patch_hash = run.patch_hash
            run.leg += 1
            run.session, run.caller = order.session or run.session, run.caller or order.caller
            (resume or resume_worker)(leg, order, message)
        except CodyError:
            if catches_up and not leg.spent:
                rollback.restore()
            rollback.drop()
            raise
        if run.refused and run.patch_hash == patch_hash:
            rollback.restore()
            raise ReplyNotUsed(run.reason, run_id=run.id, status=status)
        rollback.drop()
        return _end(leg)


def _reply(run: Run, order: FollowUp, *, has_moved: bool) -> str:
    text = mask(order.text)
    if order.verb == "answer":
        return briefing.answers(run.questions, text)
    parts = [
        briefing.findings(run),
        briefing.feedback(text),
        briefing.MOVED_ON if has_moved else "",
    ]
    return "\n\n".join(filter(None, parts))


def _holds_all_work(services: Services, run: Run) -> bool:
    """Freeze what an unfinished run has in its copy alone. Returns whether that could be done."""
    try:
        freeze_leftovers(services, run)
    except CodyError as error:
        run.warn(msg("land.not_caught_up", error=error))
        return False
    return True


def review_run(services: Services, run_id: str, more_budget: int, watcher: Watcher) -> Run:
    """Have the independent reviewer judge a finished patch, which stays as it is."""
    folder = RunFolder(services.folders, run_id)
    with folder.owned(), folder.temp() as temp:
        run = services.runs.find(run_id)
        if not (state.allows(run, "revise") and run.finished and run.files):
            fix = state.next_step(run) or msg("runs.start_anew")
            raise CodyError(msg("proof.nothing_to_review", run=run.id, fix=fix), code="no_patch")
        run.budget, run.wants_review = max(run.budget, run.cost) + more_budget, True
        workspace, leg = folder.workspace(run), Leg(services, run, watcher)
        plan = plan_leg(services.config, run)
        rebuild_copy(workspace)
        folder.cancel.unlink(missing_ok=True)
        try:
            leg.hold(None)
            Supervisor(leg, plan, Sandbox(services.config, folder, workspace, temp, run)).review()
        except CutShort as cut:
            raise CodyError(str(cut), code=cut.why) from None
        finally:
            services.ledger.settle(run.id)
            folder.drop_idle_copy()
        return services.runs.find(run.id)


def _should_catch_up(services: Services, run: Run, order: FollowUp) -> bool:
    """A rebase voids the patch's evidence, so a revision that gets no hold must not cause one."""
    budget = max(1, max(0, run.budget - run.cost) + (order.budget or 0))
    route = services.ledger.route(budget=budget, emergency=order.urgency is not None)
    return order.verb == "revise" and run.has_patch and route.is_open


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
