"""Proves a patch anew: after `setup` has run on it, or once its worker has mended a conflict."""

from __future__ import annotations

from collections.abc import Sequence

from cody.base.config.project import setup_command
from cody.base.core.errors import CodyError, Refused
from cody.base.core.money import fine_usd
from cody.base.messages import joined, msg
from cody.base.store.records import HASH_SHOWN, Run
from cody.landing.apply import rebase_run
from cody.proof.verdict import EXPECTATIONS, PARENT_STALE, stored_findings
from cody.runs import briefing, state
from cody.runs.briefing import failure
from cody.runs.folder import RunFolder
from cody.runs.follow_up import ReplyNotUsed, claimed, continue_run, resume_worker, review_run
from cody.runs.leg import Leg, settle
from cody.runs.orders import FollowUp, Watcher
from cody.runs.packages import changes_of, lock_packages
from cody.runs.plan import project_of
from cody.runs.proving import prove_again, sandbox_for, with_new_packages
from cody.runs.rebasing import Rollback, move_to_new_start
from cody.runs.reviewing import is_review_due
from cody.runs.services import Services
from cody.workspace.copy.stack import Conflict
from cody.workspace.patch.frozen import load_patch
from cody.workspace.patch.idle import rebuild_copy

SHORTEST_HASH = 8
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
    terms = {"run_id": run.id, "leg": run.progress.leg, "budget": budget, "test": test}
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
    leg.note(msg("land.resolving", budget=fine_usd(order.budget or 0)))
    run.amend(budget=run.cost)  # the order's budget is added to this
    leg.advance()
    resume_worker(leg, order, message)


def _obstacles(run: Run) -> list[str]:
    if run.progress.questions:
        return [msg("land.worker_asks", question=run.progress.questions[0].question)]
    markers = [finding for finding in run.proof.findings if finding.rule == MARKERS]
    stored = [it for it in stored_findings(run) if it.rule not in (PARENT_STALE, EXPECTATIONS)]
    found = [finding.describe() for finding in (*markers[:3], *stored)]
    return found or ([] if run.files else [msg("land.nothing_left")])


def _failure(run: Run, obstacles: list[str], spent: int) -> CodyError:
    if run.progress.refused:
        return ReplyNotUsed(run.progress.reason, run_id=run.id)
    why = joined("; ", obstacles)
    message = msg("land.unresolved", run=run.id, why=why, spent=fine_usd(spent))
    findings = [finding.as_json() for finding in (*run.proof.findings, *stored_findings(run))]
    return Refused(message, code="unresolved", run_id=run.id, findings=findings)


def prepare_run(services: Services, run_id: str, patch_hash: str, setup: str | None) -> Run:
    """If `setup` fails, the run's record stays as it was, and the word is not kept."""
    config, folder = services.config, RunFolder(services.folders, run_id)
    with folder.owned(), folder.temp() as temp:
        run = services.runs.find(run_id)
        state.require(run, "rebase", verb="prepare")
        workspace = folder.workspace(run)
        allowed = _same_patch(run, load_patch(workspace).hash, patch_hash)
        project = project_of(run, config)
        run.amend(setup=(setup or "").strip() or run.terms.setup)
        if not (run.terms.setup or setup_command(config, project) or changes_of(workspace).locks):
            raise CodyError(msg("setup.none", run=run.id), code="no_setup")
        rebuild_copy(workspace)
        if not run.progress.finished:  # the copy may hold more than the user has seen
            _same_patch(run, folder.freeze_patch(run).hash, patch_hash)
        sandbox = sandbox_for(config, project, run.terms, workspace, temp)
        lock_packages(run, sandbox, lambda: False, is_allowed=True)
        if run.patch_hash != allowed:  # it has a new lock file
            services.runs.save(run)
        run.amend(setup_patch=run.patch_hash)
        with_new_packages(run, project, sandbox)
        prove_again(config, run, workspace, temp)
        services.runs.save(run)
        folder.drop_idle_copy()
        return run


def go_on_with_packages(services: Services, run: Run, watcher: Watcher) -> Run:
    """Have a worker that has waited for its packages finish, with what is left of the budget."""
    failed = [it for it in run.refutations if not it.only_old_failures]
    has_budget = run.cost < run.terms.budget or not run.terms.budget
    if not (run.progress.environment.new_packages and run.progress.finished and has_budget):
        return run
    if not failed:
        return (
            review_run(services, run.id, 0, watcher, run.terms.reviewer)
            if is_review_due(run)
            else run
        )
    text = "\n\n".join([briefing.INSTALLED, *(failure(run, it) for it in failed)])
    order = FollowUp(verb="revise", text=text, run_id=run.id, leg=run.progress.leg)
    return continue_run(services, order, watcher)


def _same_patch(run: Run, current: str, given: str) -> str:
    given = given.strip().lower()
    if len(given) < SHORTEST_HASH or not current.startswith(given):
        said = msg("setup.other_patch", given=given, run=run.id, current=current[:HASH_SHOWN])
        raise Refused(said, code="other_patch")
    return current
