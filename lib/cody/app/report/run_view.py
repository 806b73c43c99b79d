"""A run as programs and front ends see it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from cody.app.report import result
from cody.app.report.proof import ProofView, TestsView, proof_view, tests_view, verdict_mark
from cody.app.report.views import Row, Tone, View
from cody.base.core.findings import Finding
from cody.base.core.money import dollars
from cody.base.store.evidence import Evidence, Review
from cody.base.store.records import ChangedFile, Commit, Question, Run, Status, Steer, StopReason
from cody.runs import state


@dataclass(frozen=True)
class Sandboxed(View):
    worker: bool
    tests: bool


@dataclass(frozen=True)
class AttemptView(View):
    """One rung of a run. A run without `--escalate` has one."""

    rung: int
    model: str
    effort: str
    cost_usd: float
    tests_passed: bool | None
    summary: str
    failure: str | None
    patch: str | None


@dataclass(frozen=True)
class Opened(View):
    """What `[sandbox]` had open."""

    ports: list[int]
    domains: list[str]
    read: list[str]


@dataclass(frozen=True)
class RunView(View):
    run_id: str
    kind: str
    status: Status
    proof: ProofView | None
    title: str
    project: str
    caller: str
    root: str
    tier: str | None
    worker: str
    model: str
    effort: str
    route: str
    emergency: str | None
    roles: list[str]
    builds_on: list[str]
    summary: str
    stop_reason: StopReason | None
    reason: str | None
    created_at: float
    ended_at: float | None
    cost_usd: float
    estimated_usd: float
    budget_usd: float
    tokens: int  # of its workers outside the ledger
    patch: str | None
    patch_hash: str | None
    files: list[str]
    changes: list[ChangedFile]
    ignored: list[str]
    withheld: list[str]
    test_command: str | None
    tests_passed: bool | None
    test_output: str | None
    tests: TestsView | None  # before and after
    gauntlet_passed: bool | None
    gauntlet: str | None
    review: str | None
    review_passed: bool | None
    read_only: bool
    commit_title: str
    attempts: list[AttemptView]
    steers: list[Steer]
    mcp_servers: list[str]
    rules_read: bool
    sandbox: Sandboxed
    opened: Opened
    setup: str | None
    needs_setup: list[str]  # dependency files of the patch that `setup` has not seen
    new_packages: list[str]  # each with its version
    questions: list[Question]
    answer_by: float | None
    findings: list[Finding]
    forced: str | None
    commit: str | None
    commits_made: list[Commit]
    pull_request: str | None  # its address
    warnings: list[str]
    can_apply: bool
    actions: list[state.Action]
    next: str | None
    record: Run = field(repr=False)  # a copy of what is stored; its shape may change in any release

    @property
    def exit_code(self) -> int:
        """What `cody run` exits with for this outcome."""
        return state.exit_code(self.record)

    @property
    def status_word(self) -> str:
        return state.status_word(self.record)

    @property
    def headline(self) -> str:
        return result.headline(self.record)

    @property
    def tone(self) -> Tone:
        return result.tone(self.record)

    @property
    def rows(self) -> list[Row]:
        return result.rows(self.record)

    @property
    def verdict(self) -> Row | None:
        return verdict_mark(self.record)

    @property
    def marks(self) -> list[Row]:
        return result.marks(self.record)


def view_of(run: Run) -> RunView:
    parts = {**dict(run.terms), **dict(run.progress), **dict(run.delivery), **dict(run)}
    same = (
        "kind title project caller root tier model effort route emergency roles summary "
        "stop_reason created_at ended_at patch_hash ignored answer_by forced commit warnings "
        "withheld read_only commit_title steers mcp_servers worker tokens"
    )
    return RunView(
        **{name: parts[name] for name in same.split()},
        builds_on=run.terms.on,
        test_command=run.terms.test,
        tests_passed=run.tests_passed,
        gauntlet_passed=run.gauntlet_passed,
        review_passed=run.review_passed,
        findings=run.proof.findings,
        run_id=run.id,
        status=run.public_status,
        reason=run.progress.reason or None,
        cost_usd=dollars(run.cost),
        estimated_usd=dollars(run.estimated_cost),
        budget_usd=dollars(run.terms.budget),
        patch=run.patch if run.has_patch else None,
        files=[file.path for file in run.files],
        changes=run.files,
        commits_made=run.delivery.commits,
        pull_request=run.delivery.pull.url if run.delivery.pull else None,
        proof=proof_view(run),
        tests=tests_view(run),
        test_output=_text(run.evidence_of("tests")),
        gauntlet=_text(run.evidence_of("gauntlet")),
        review=_text(run.standing_review),
        attempts=_attempts(run),
        rules_read=not run.unread_rules,
        opened=Opened(
            run.progress.environment.ports,
            run.progress.environment.domains,
            run.progress.environment.read,
        ),
        setup=run.progress.environment.setup,
        needs_setup=run.progress.environment.setup_needed,
        new_packages=run.progress.environment.new_packages,
        sandbox=Sandboxed(run.progress.worker_sandboxed, run.progress.tests_sandboxed),
        questions=run.progress.questions if run.status == "waiting" else [],
        can_apply=state.can_apply(run),
        actions=state.actions(run),
        next=state.next_step(run),
        record=run,
    )


def _attempts(run: Run) -> list[AttemptView]:
    return [
        AttemptView(
            **it.model_dump(exclude={"cost", "failure", "patch"}),
            cost_usd=dollars(it.cost),
            failure=it.failure or None,
            patch=it.patch if it.patch and os.path.exists(it.patch) else None,
        )
        for it in run.attempts
    ]


def _text(evidence: Evidence | Review | None) -> str | None:
    return evidence.text if evidence else None
