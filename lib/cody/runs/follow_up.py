"""A further leg of a run: an answer, a revision or a review. `flow.py` does the work."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from cody.base.config.tiers import tier_named
from cody.base.core.errors import CodyError, NotWaiting
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.money.credit.ledger import Ledger
from cody.runs import briefing, state
from cody.runs.flow import end_leg, prepare, work_on_copy
from cody.runs.folder import Busy, RunFolder
from cody.runs.inbox import Inbox
from cody.runs.leg import Leg
from cody.runs.orders import FollowUp, Watcher
from cody.runs.plan import Plan, plan_leg
from cody.runs.rebasing import Rollback, catch_up, freeze_leftovers
from cody.runs.roles import reviewer_named_in
from cody.runs.services import Services
from cody.workers.protocol import CutShort
from cody.workspace.patch.idle import rebuild_copy


class ReplyNotUsed(CodyError):
    """The API route closed before an answer or a revision had cost anything."""

    exit_code = 3
    code = "route_closed"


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
        catches_up = _should_catch_up(services.ledger, run, order) and _holds_all_work(
            services, run
        )
        status, leg = run.public_status, Leg(services, run, watcher)
        rollback.save(run, with_files=catches_up)
        try:
            message = _reply(run, order, has_moved=catches_up and catch_up(services, run))
            patch_hash = run.patch_hash
            leg.advance()
            run.amend(
                session=order.session or run.terms.session, caller=run.terms.caller or order.caller
            )
            (resume or resume_worker)(leg, order, message)
        except CodyError:
            if catches_up and not leg.spent:
                rollback.restore()
            rollback.drop()
            raise
        if run.progress.refused and run.patch_hash == patch_hash:
            rollback.restore()
            raise ReplyNotUsed(run.progress.reason, run_id=run.id, status=status)
        rollback.drop()
        return end_leg(leg)


def _reply(run: Run, order: FollowUp, *, has_moved: bool) -> str:
    text = mask(order.text)
    if order.verb == "answer":
        return briefing.answers(run.progress.questions, text)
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


def review_run(
    services: Services, run_id: str, more_budget: int, watcher: Watcher, worker: str = ""
) -> Run:
    """Have the independent reviewer judge a finished patch, which stays as it is."""
    folder = RunFolder(services.folders, run_id)
    with folder.owned(), folder.temp() as temp:
        run = services.runs.find(run_id)
        if not (state.allows(run, "revise") and run.progress.finished and run.files):
            fix = state.next_step(run) or msg("runs.start_anew")
            raise CodyError(msg("proof.nothing_to_review", run=run.id, fix=fix), code="no_patch")
        run.amend(budget=max(run.terms.budget, run.cost) + more_budget, review=True)
        run.amend(reviewer=worker or reviewer_named_in(run.terms.roles))
        workspace, leg = folder.workspace(run), Leg(services, run, watcher)
        plan = plan_leg(services.config, run)
        is_paid = plan.can(plan.reviewer).metered
        if is_paid and not run.terms.budget:  # its work was not paid from the credit
            run.amend(budget=tier_named(services.config, run.terms.tier or "").budget)
        run.amend(unmetered=[*dict.fromkeys([*run.terms.unmetered, *plan.unmetered])])
        rebuild_copy(workspace)
        folder.cancel.unlink(missing_ok=True)
        try:
            if is_paid:
                leg.hold(None)
            prepare(leg, plan, workspace, temp).review()
        except CutShort as cut:
            raise CodyError(str(cut), code=cut.why) from None
        finally:
            services.ledger.settle(run.id)
            folder.drop_idle_copy()
        return services.runs.find(run.id)


def _should_catch_up(ledger: Ledger, run: Run, order: FollowUp) -> bool:
    """A rebase voids the patch's evidence, so a revision that gets no hold must not cause one."""
    budget = max(1, max(0, run.terms.budget - run.cost) + (order.budget or 0))
    route = ledger.route(budget=budget, emergency=order.urgency is not None)
    return order.verb == "revise" and run.has_patch and (route.is_open or not run.terms.budget)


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
    if order.verb == "answer" and run.progress.leg != order.leg:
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
    if plan.is_metered:
        leg.hold(order.urgency)
    Inbox(leg.folder.path).open()
    leg.begin(order.verb)
    leg.folder.add_to_task(order.text)
    leg.watcher.on_begun(run)
    work_on_copy(leg, plan, workspace, message)


def _reopen(run: Run, plan: Plan, order: FollowUp) -> None:
    """Send the feedback to the last role that edited. The roles after it start afresh."""
    editors = [at for at, role in enumerate(plan.roles[: run.progress.stage + 1]) if role.edits]
    run.progress.stage = max(editors, default=run.progress.stage)
    run.progress.conversations = {
        at: name for at, name in run.progress.conversations.items() if at <= run.progress.stage
    }
    run.delivery = run.delivery.for_revision()
    # No escalation from here on: work that the user has read is not redone.
    tried = run.terms.ladder[: len(run.progress.failed_attempts) + 1]
    run.amend(budget=max(run.terms.budget, run.cost) + order.budget, ladder=tried)
