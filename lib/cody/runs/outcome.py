"""How a run ends: its patch is kept, its status named and its hold released."""

from __future__ import annotations

from cody.checks.check import needs_review
from cody.core import clock
from cody.runs.folder import RunFolder
from cody.runs.log import shortened
from cody.services import Services
from cody.store.records import ChangedFile, Question, Run, Status
from cody.workspace.copy import open_workspace
from cody.workspace.patch import Patch, freeze

ANSWER_WITHIN = 72 * clock.HOUR
MOST_QUESTIONS = 20


def keep_patch(run: Run, folder: RunFolder) -> Patch:
    patch = freeze(open_workspace(folder.path))
    record_patch(run, patch)
    return patch


def record_patch(run: Run, patch: Patch) -> None:
    run.patch_hash, run.patch, run.ignored = patch.hash, str(patch.diff), list(patch.ignored)
    run.files = [ChangedFile.model_validate(it, from_attributes=True) for it in patch.changes]


def finished_status(run: Run) -> Status:
    if not run.files:
        return "no_changes"
    return "review_required" if needs_review(run) else "ready"


def await_answers(run: Run, questions: list[Question]) -> None:
    run.status, run.answer_by = "waiting", clock.now() + ANSWER_WITHIN
    run.questions = [
        Question(
            question=shortened(asked.question, 4_000),
            options=[shortened(option, 1_000) for option in asked.options[:MOST_QUESTIONS]],
            recommended=shortened(asked.recommended, 1_000),
        )
        for asked in questions[:MOST_QUESTIONS]
    ]


def settle(services: Services, run: Run) -> Run:
    """The status and the release of the hold are one transaction. Returns it with its cost."""
    run.ended_at = clock.now()
    with services.ledger.changing():
        services.ledger.settle(run.id)
        services.runs.save(run)
        return services.runs.find(run.id)
