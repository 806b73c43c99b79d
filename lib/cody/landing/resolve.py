"""`rebase --resolve`: a run's own conversation mends a conflict, or a clash in the tests."""

from __future__ import annotations

from collections.abc import Sequence

from cody.core.errors import CodyError, Refused
from cody.core.money import fine_usd
from cody.landing.apply import rebase_run
from cody.messages import joined, msg
from cody.proof.feedback import failure
from cody.proof.stored import EXPECTATIONS, PARENT_STALE, stored_findings
from cody.runs import briefing
from cody.runs.leg import Leg
from cody.runs.orders import FollowUp, Watcher
from cody.runs.rebasing import move_to_new_start
from cody.runs.recovery import settle
from cody.runs.rollback import Rollback
from cody.runs.start import ReplyNotUsed, claimed, resume_worker
from cody.services import Services
from cody.store.records import Run
from cody.workspace.stack import Conflict

MARKERS = "conflict-marker"
DEFAULT_BUDGET_USD = 2


def rebase_and_resolve(
    services: Services, run: Run, test: str | None, budget: int, watcher: Watcher
) -> Run:
    """Rebase, and spend only if that meets a conflict or the checks then fail."""
    conflicts: Sequence[str] = ()
    try:
        run = rebase_run(services, run, test)
        if all(evidence.only_old_failures for evidence in run.refutations):
            return run
    except Conflict as conflict:
        if conflict.unmergeable or conflict.run_id != run.id:
            raise
        conflicts = conflict.paths
    terms = {"run_id": run.id, "leg": run.leg, "budget": budget, "test": test}
    order = FollowUp.model_validate({"verb": "revise", "text": briefing.RESOLVE, **terms})
    return _resolve(services, order, conflicts, watcher)


def _resolve(
    services: Services, order: FollowUp, conflicts: Sequence[str], watcher: Watcher
) -> Run:
    """Spend at most the order's budget. Unless the result passes, the run is as it was before."""
    with claimed(services, order) as run:
        leg, spent = Leg(services, run, watcher), run.cost
        rollback = Rollback(services, run.id, outlives_a_kill=True)
        rollback.save(run, with_files=True)
        try:
            _attempt(leg, order, conflicts)
            if not (obstacles := _obstacles(run)):
                rollback.drop()
        finally:
            rollback.restore()
        if not obstacles:
            leg.folder.drop_idle_copy()
            return settle(services, run)
        raise _failure(run, obstacles, services.runs.find(run.id).cost - spent)


def _attempt(leg: Leg, order: FollowUp, conflicts: Sequence[str]) -> None:
    run = leg.run
    if conflicts:
        move_to_new_start(leg.services, run, with_markers=True)
        message = briefing.conflicts(conflicts)
    else:
        message = briefing.clash("\n\n".join(failure(run, it) for it in run.refutations))
    run.leg += 1
    leg.note(msg("land.resolving", budget=fine_usd(order.budget or 0)))
    run.budget = run.cost  # the order's budget is added to this
    resume_worker(leg, order, message)


def _obstacles(run: Run) -> list[str]:
    if run.questions:
        return [msg("land.worker_asks", question=run.questions[0].question)]
    markers = [finding for finding in run.findings if finding.rule == MARKERS]
    stored = [it for it in stored_findings(run) if it.rule not in (PARENT_STALE, EXPECTATIONS)]
    found = [finding.describe() for finding in (*markers[:3], *stored)]
    return found or ([] if run.files else [msg("land.nothing_left")])


def _failure(run: Run, obstacles: list[str], spent: int) -> CodyError:
    if run.refused:
        return ReplyNotUsed(run.reason, run_id=run.id)
    why = joined("; ", obstacles)
    message = msg("land.unresolved", run=run.id, why=why, spent=fine_usd(spent))
    findings = [finding.as_json() for finding in (*run.findings, *stored_findings(run))]
    return Refused(message, code="unresolved", run_id=run.id, findings=findings)
