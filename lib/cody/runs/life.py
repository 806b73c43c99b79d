"""The three ways into a supervised leg: a new task, an answer and a revision."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from cody.core.errors import CodyError, NotWaiting
from cody.core.files import write_atomically
from cody.core.secrets import mask
from cody.notify.updates import after_change
from cody.runs import briefing, rule_files
from cody.runs.folder import Busy, RunFolder
from cody.runs.leg import Leg, Watcher
from cody.runs.orders import FollowUp, Task
from cody.runs.outcome import record_patch, settle
from cody.runs.plan import Plan, copy_options, plan_leg, plan_run
from cody.runs.recovery import has_expired
from cody.runs.supervisor import supervise
from cody.services import Services
from cody.store.records import Run
from cody.workspace.copy import Workspace, create_workspace
from cody.workspace.patch import empty_patch

_NOT_REVISABLE = {"waiting": "answer", "running": "wait", "applied": "undo"}


def carry_out(services: Services, order: Task | FollowUp, watcher: Watcher) -> Run:
    """Returns the run once this leg of it has ended and is settled."""
    ended = None
    try:
        if isinstance(order, Task):
            ended = _start(services, order, watcher)
        else:
            with _claimed(services, order) as run:
                ended = _go_on(Leg(services, run, watcher), order)
        return ended
    finally:
        after_change(services, ended)


def _start(services: Services, task: Task, watcher: Watcher) -> Run:
    run, plan = plan_run(services.config, task)
    rules = rule_files.required_rules(services.config, run.project)
    run.rule_files = list(rules)
    leg = Leg(services, run, watcher)
    with leg.folder.owned():
        leg.admit(task.urgency)
        try:
            workspace = _lay_out(leg, plan, task.text, rules)
        except (CodyError, OSError) as error:
            run.status, run.reason = "failed", str(error)
            settle(services, run)
            leg.folder.remove()
            raise
        watcher.on_begun(run)
        supervise(leg, plan, workspace)
        return settle(services, run)


def _lay_out(leg: Leg, plan: Plan, task: str, rules: dict[str, str]) -> Workspace:
    folder = leg.folder
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(folder.task, mask(task).encode(errors="replace"))
    rule_files.hand_over(rules, folder.rules)
    leg.note("Copying the repository")
    options = copy_options(leg.services.config, plan.project)
    workspace = create_workspace(plan.project.root, folder.path, **vars(options))
    record_patch(leg.run, empty_patch(workspace))
    return workspace


@contextlib.contextmanager
def _claimed(services: Services, order: FollowUp) -> Iterator[Run]:
    """The run, under its lock, if it is still as the user saw it: an answer counts once."""
    _require_open(services.runs.find(order.run_id), order)
    with contextlib.ExitStack() as claim:
        try:
            claim.enter_context(RunFolder(services.folders, order.run_id).owned())
        except Busy:
            _require_open(services.runs.find(order.run_id), order)
            raise
        yield _require_open(services.runs.find(order.run_id), order)


def _require_open(run: Run, order: FollowUp) -> Run:
    if order.verb == "revise":
        if verb := _NOT_REVISABLE.get(run.status):
            raise CodyError(f"Run {run.id} is {run.status}. Use `cody {verb} {run.id}` first.")
        if run.status == "discarded":
            raise CodyError(f"Run {run.id} is discarded. Start a new one.")
    elif run.status == "expired" or has_expired(run):
        fix = f"Go on with `cody revise {run.id}`" if run.kind == "run" else "Ask again"
        raise NotWaiting(f"The questions of {run.id} have expired. {fix}.")
    elif run.status != "waiting" or run.leg != order.leg:
        raise NotWaiting(f"Run {run.id} is not waiting for this answer. See `cody show {run.id}`.")
    return run


def _go_on(leg: Leg, order: FollowUp) -> Run:
    run, before = leg.run, leg.run.model_copy(deep=True)
    run.leg += 1
    run.session, run.caller = order.session or run.session, run.caller or order.caller
    text = mask(order.text)
    is_answer = order.verb == "answer"
    message = briefing.answers(run.questions, text) if is_answer else briefing.feedback(text)
    if run.kind == "ask" and is_answer:
        from cody.asking.ask import resume

        resume(leg, message, order.urgency)
    else:
        _resume_worker(leg, order, message)
    if run.refused and run.patch_hash == before.patch_hash:
        settle(leg.services, before)  # nothing was spent, so the reply is not used up
        error = CodyError(run.reason, run_id=run.id, status=before.status)
        error.exit_code = 3
        raise error
    return settle(leg.services, run)


def _resume_worker(leg: Leg, order: FollowUp, message: str) -> None:
    run = leg.run
    workspace = leg.folder.workspace(run)
    plan = plan_leg(leg.services.config, run)
    if order.verb == "revise":
        _reopen(run, plan, order.budget or 0)
    leg.admit(order.urgency)
    # Roles that start later have not heard it.
    with leg.folder.task.open("a", encoding="utf-8", errors="replace") as task:
        task.write(f"\n\nThe user added later:\n{mask(order.text)}")
    leg.watcher.on_begun(run)
    supervise(leg, plan, workspace, message)


def _reopen(run: Run, plan: Plan, more_budget: int) -> None:
    """Feedback goes to the last role that edited, and the roles after it start afresh."""
    run.budget = max(run.budget, run.cost) + more_budget
    editors = [at for at, role in enumerate(plan.roles[: run.stage + 1]) if role.edits]
    run.stage = max(editors, default=run.stage)
    run.conversations = {at: name for at, name in run.conversations.items() if at <= run.stage}
    run.forced = None
