"""`--escalate`: when a rung's patch fails its checks, keep it, and start afresh on the next."""

from __future__ import annotations

import shutil

from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.base.store.records import Run, Rung
from cody.money.credit.spending import is_near_the_end
from cody.runs.folder import record_patch
from cody.runs.leg import Leg
from cody.runs.orders import Task
from cody.workspace.copy.create import Workspace
from cody.workspace.patch.frozen import empty_patch, reset_copy


def choose_ladder(run: Run, task: Task, config: Config) -> None:
    """Put the run on the first rung. `--model` stands in for the model of each."""
    if task.effort or task.read_only:
        option = "--effort" if task.effort else "--read-only"
        raise CodyError(msg("escalation.conflict", option=option), wrong_call=True)
    if not run.terms.test:
        raise CodyError(msg("escalation.needs_tests"), code="needs_tests")
    ladder = [
        Rung(model=config.priced_model(task.model or rung.model), effort=rung.effort)
        for rung in config.settings.worker.ladder
    ]
    run.amend(ladder=ladder, model=ladder[0].model, effort=ladder[0].effort)


def escalate(leg: Leg, workspace: Workspace) -> bool:
    """Move to the next rung, if there is one and the patch has failed. Returns whether it did."""
    run = leg.run
    higher = run.terms.ladder[len(run.progress.failed_attempts) + 1 :]
    if not higher or not (run.refutations or run.review_passed is False):
        return False
    cost = run.cost + leg.spent
    if is_near_the_end(run.terms.budget - cost, run.terms.budget, 0):
        run.warn(msg("escalation.no_budget"))
        return False
    attempt = run.last_attempt(cost)
    kept = leg.folder.path / f"attempt-{attempt.rung}.diff"
    attempt.patch = str(shutil.copyfile(run.patch or "", kept))
    run.progress.failed_attempts.append(attempt)
    run.amend(model=higher[0].model, effort=higher[0].effort)
    leg.note(
        msg(
            "escalation.escalating",
            rung=attempt.rung + 1,
            model=run.terms.model,
            effort=run.terms.effort,
        )
    )
    _start_afresh(run, workspace)
    leg.services.runs.save(run)
    return True


def _start_afresh(run: Run, workspace: Workspace) -> None:
    nothing = empty_patch(workspace)
    reset_copy(workspace, nothing)
    record_patch(run, nothing)
    run.progress.stage, run.progress.conversations, run.progress.rules_seen = 0, {}, []
    run.progress.summary, run.progress.summaries, run.progress.commit_title = "", {}, ""
    run.observe(evidence=[], reviews=[])
