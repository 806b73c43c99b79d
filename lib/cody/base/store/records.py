"""What is kept of a run. A field added later needs a default, so that old records still open."""

from __future__ import annotations

import json
import os
from typing import Any, Literal, TypeVar, get_args

from pydantic import ConfigDict, Field

from cody.base.config.work import REVIEWED_TIERS
from cody.base.core.suites import Expectation
from cody.base.store.evidence import (
    Baseline,
    Evidence,
    Record,
    Review,
    StoredFinding,
    StoredText,
    standing_review,
)
from cody.base.store.options import Options

HASH_SHOWN = 12  # characters of a patch's hash, for `cody prepare`
Status = Literal[
    "queued",
    "running",
    "waiting",
    "ready",
    "review_required",
    "no_changes",
    "failed",
    "stopped",
    "orphan",
    "expired",
    "applied",
    "undone",
    "discarded",
    "merged",  # through its pull request
    "closed",  # its pull request was, without a merge
    "answered",  # an ask's, which JSON calls "no_changes"
]
STATUSES: tuple[Status, ...] = get_args(Status)[:-1]
StopReason = Literal[
    "cancelled",
    "time_limit",
    "stalled",
    "token_limit",
    "usage_limit",  # of a worker's own login
    "resource_limit",  # of memory, processes or disk
    "budget",
    "route_closed",
    "supervisor_died",
    "unanswered",
    "worker_error",  # Claude Code or the API gave up
    "no_answer",
    "patch_too_large",  # the worker has finished, and a rebase takes up what is left in the copy
    "refusal",  # by the model's safeguards
    "unmetered",  # Claude Code's managed settings lead past the meter
    "unguarded",  # they switch off the worker's hook or its sandbox
    "error",  # cody met a fault that the reason names, with its fix
    "bug",
]
# Format 1 kept only the sentence.
_OLD_STOP_REASONS: dict[str, StopReason] = {
    "It was cancelled": "cancelled",
    "It reached its time": "time_limit",
    "It stalled": "stalled",
    "The budget": "budget",
    "The API r": "route_closed",
    "Its supervisor died": "supervisor_died",
    "Its questions": "unanswered",
    "The worker ended without": "no_answer",
}
Part = TypeVar("Part", bound=Record)
LANDING_PREFIX = "land-"  # of a landing's id
Emergency = Literal["manual", "sub_limit"]


class Environment(Record):
    """What was built for a run, and what its sandbox had open."""

    setup: str | None = None  # the command in force
    setup_needed: list[str] = []  # dependency files that have changed since it ran
    new_packages: list[str] = []  # that the patch brings, each with its version
    ports: list[int] = []
    domains: list[str] = []
    read: list[str] = []


class Question(Record):
    question: str
    options: list[str] = []
    recommended: str = ""


class ChangedFile(Record):
    path: str
    kind: str  # "added", "modified", "deleted" or "renamed"
    old_path: str | None = None
    binary: bool = False
    added: int = 0
    removed: int = 0


class Commit(Record):
    """A commit that cody made in the user's repository."""

    id: str
    holds: Literal["patch", "your_edits"]
    files: list[str]


class LeftOut(Record):
    """Why the last landing that tried a patch did not take it."""

    reason: str
    message: StoredText
    runs: list[str] = []  # those that it conflicts with


class PullRequest(Record):
    url: str
    number: int
    host: str
    repository: str  # "owner/name"
    remote: str  # the one that has its branch
    branch: str
    runs: list[str]  # all that are in it, in order
    base: str  # the branch that it is to be merged into
    patch_hash: str = ""  # of this run, as it was pushed
    is_open: bool = True


class Steer(Record):
    """A message that the user sent to a running worker."""

    id: str
    text: str
    sent_at: float
    taken_at: float | None = None
    state: Literal["pending", "taken", "missed"] = "pending"


class Rung(Record):
    model: str
    effort: str


class Attempt(Rung):
    """What came of one rung."""

    rung: int  # from 1
    cost: int
    tests_passed: bool | None
    summary: str
    failure: str  # what the first check that failed said
    patch: str | None


class Terms(Options):
    """What the user has asked for and agreed to. It changes only through `Run.amend`."""

    issue: str = ""  # that the task came from: its address, or else "#12"
    title: str = ""  # the start of the task, whose whole text is in the run's folder
    place: str = ""  # the project's folder below the root, if it has a policy of its own there
    reviewer: str = ""  # the worker that reviews, if it is not the run's
    unmetered: list[str] = []  # those of its workers that the ledger does not pay
    steerable: bool = True
    was_queued: bool = False
    added_on: str = ""  # the branch of a queued task
    started_in: str = ""  # the folder below the root that the task was given in
    rule_files: list[str] = []
    allow_questions: bool = True
    ladder: list[Rung] = []  # with `escalate`; `model` and `effort` are the present rung's
    parent_legs: dict[str, int] = {}  # of the runs in `on` and of theirs: the leg that it has seen
    setup_patch: str | None = None  # the patch that the user has let `setup` run on
    setup_inputs: dict[str, str] = {}  # the dependency files that it may run on, with their ids
    accepted_patch: str | None = None  # the one whose changed expectations the user has accepted


class Progress(Record):
    """How far the work has got. Only the package `runs` writes it."""

    route: Literal["api", "subscription"] = "api"
    emergency: Emergency | None = None
    leg: int = 1  # grows with each answer or revision
    stage: int = 0  # the role that is at work
    conversations: dict[int, str] = {}  # the worker's own id for each, by stage
    failed_attempts: list[Attempt] = []
    steers: list[Steer] = []
    rules_seen: list[str] = []
    rules_handed: bool = False  # put into its instructions, for lack of a proof of reading
    tokens: int = 0  # of its workers outside the ledger
    mcp_servers: list[str] = []
    worker_sandboxed: bool = False
    tests_sandboxed: bool = False
    environment: Environment = Field(default_factory=Environment)
    finished: bool = False  # the worker gave its last answer, and nothing cut it short
    stop_reason: StopReason | None = None
    rate_limited: int = 0  # replies that told of a rate limit or an overload, in all legs
    reason: StoredText = ""  # why it failed or stopped
    refused: bool = False  # the API route closed before its last leg had spent anything
    summary: str = ""
    summaries: dict[int, str] = {}  # by stage; `summary` joins them
    commit_title: str = ""
    questions: list[Question] = []
    answer_by: float | None = None
    warnings: list[StoredText] = []


class Proof(Record):
    """What has been shown of the patch. It changes only through `Run.observe`."""

    model_config = ConfigDict(frozen=True)

    baseline: Baseline | None = None
    evidence: list[Evidence] = []
    reviews: list[Review] = []
    findings: list[StoredFinding] = []


class Delivery(Record):
    """Where the patch has gone. Only the packages `landing` and `forge` write it."""

    forced: str | None = None  # the reason given to `--force-check`
    commit: str | None = None  # the patch's own
    commits: list[Commit] = []  # all that were made for it
    applied_at: float | None = None
    landings: dict[str, list[str]] = {}  # those that can be undone, each with this run's paths
    branch: str | None = None  # the one that its patch was written to
    pull: PullRequest | None = None
    own_tips: list[str] = []  # what cody has pushed for it, with no other person's commit in it
    left_out: LeftOut | None = None

    def without_landings(self) -> Delivery:
        """For a patch on a new start, in which the applied parts are the user's own files."""
        return self.model_copy(update={"landings": {}, "left_out": None})

    def for_revision(self) -> Delivery:
        return self.model_copy(update={"forced": None, "branch": None, "left_out": None})


_PARTS: dict[str, type[Record]] = {
    "terms": Terms,
    "progress": Progress,
    "proof": Proof,
    "delivery": Delivery,
}


def _from_format_2(fields: dict[str, Any]) -> dict[str, Any]:
    """It had other names for some options, and one field each for tests, gauntlet and review."""
    kinds = (kind for kind in ("tests", "gauntlet") if fields.get(kind))
    environment = fields.get("environment", {})
    commits = []
    if fields.get("commit"):
        paths = [file["path"] for file in fields["files"]]
        commits = [{"id": fields["commit"], "holds": "patch", "files": paths}]
    return fields | {
        "evidence": [{**fields[kind], "kind": kind} for kind in kinds],
        "reviews": [*filter(None, [fields.get("review")])],
        "review": None,
        "test": fields.get("test_command"),
        "on": fields.get("builds_on", []),
        "setup": environment.get("given_setup"),
        "setup_patch": environment.get("setup_patch"),
        "commits": commits,
    }


def _replaced(part: Part, changes: dict[str, Any]) -> Part:
    if unknown := changes.keys() - type(part).model_fields.keys():
        raise TypeError(unknown)
    return part.model_copy(update=changes)


class Run(Record):
    """A run or an ask. Whoever holds its lock may change it; its status only by `runs.state`."""

    id: str
    kind: Literal["run", "ask"] = "run"
    status: Status = "running"
    created_at: float = 0
    ended_at: float | None = None
    root: str = ""
    terms: Terms = Field(default_factory=Terms)
    progress: Progress = Field(default_factory=Progress)
    proof: Proof = Field(default_factory=Proof)
    delivery: Delivery = Field(default_factory=Delivery)

    patch_hash: str | None = None
    patch: str | None = None  # the path of the readable diff
    files: list[ChangedFile] = []
    ignored: list[str] = []
    withheld: list[str] = []  # files that git stores encrypted

    # Summed from the charges at each reading, so that there is no second figure to go wrong.
    cost: int = Field(0, exclude=True)
    estimated_cost: int = Field(0, exclude=True)

    # Read from the parents' records each time, since a run at work cannot be written to.
    stale_parents: list[str] = Field([], exclude=True)  # revised or discarded since its start
    unapplied_parents: list[str] = Field([], exclude=True)

    unsaved_events: list[str] = Field([], exclude=True)

    @classmethod
    def from_fields(cls, **fields: Any) -> Run:
        """A record is stored as one flat object, which each part takes its own fields from."""
        return cls.model_validate(fields | dict.fromkeys(_PARTS, fields))

    @classmethod
    def load(cls, stored: str) -> Run:
        """Read a record of any format."""
        fields = json.loads(stored)
        run = cls.from_fields(**(fields if "evidence" in fields else _from_format_2(fields)))
        if run.kind == "ask" and run.status == "no_changes":
            run = run.model_copy(update={"status": "answered"})
        if (reason := run.progress.reason) and not run.progress.stop_reason:
            known = (it for start, it in _OLD_STOP_REASONS.items() if reason.startswith(start))
            run.progress.stop_reason = next(known, "error")
        return run

    def dump(self) -> str:
        """The record as JSON. The bytes of a file name that is not UTF-8 become escapes."""
        fields = self.model_dump(mode="json")
        for part in _PARTS:
            fields |= fields.pop(part)
        text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace").decode()

    def amend(self, **terms: Any) -> None:
        self.terms = _replaced(self.terms, terms)

    def observe(self, **shown: Any) -> None:
        self.proof = _replaced(self.proof, shown)

    @property
    def public_status(self) -> Status:
        return "no_changes" if self.status == "answered" else self.status

    @property
    def project_root(self) -> str:
        """Where its policy is. Its paths start at `root`, which may lie above."""
        below = self.terms.place.split("/") if self.terms.place else []
        return os.path.join(self.root, *below)

    @property
    def has_patch(self) -> bool:
        """Whether its patch is still stored, even an empty one."""
        return bool(self.patch and os.path.exists(self.patch))

    @property
    def applied_paths(self) -> set[str]:
        """Those that landings have written, such as the parts that `apply --only` named."""
        return {path for paths in self.delivery.landings.values() for path in paths}

    @property
    def has_strict_tier(self) -> bool:
        """Whether its shell has an allowlist, and a person must read its patch: L4 and L5."""
        return self.terms.tier in REVIEWED_TIERS

    def use_test_command(self, command: str | None) -> None:
        """Change the command, if one is given. What the old one showed no longer counts."""
        if command and command.strip() not in ("", self.terms.test):
            self.amend(test=command.strip())
            self.void_evidence()

    def void_evidence(self) -> None:
        """Keep only the fact that the patch has yet to be proved."""
        self.observe(evidence=[Evidence(kind="judge")])
        self.amend(accepted_patch=None)

    @property
    def current_evidence(self) -> list[Evidence]:
        return [it for it in self.proof.evidence if it.patch_hash == self.patch_hash]

    def evidence_of(self, kind: str) -> Evidence | None:
        """Of several suites, one that fails."""
        found = (it for it in self.current_evidence if it.kind == kind)
        return min(found, key=lambda it: (it.passed, it.only_old_failures), default=None)

    @property
    def proven_by(self) -> list[str]:
        return [name for evidence in self.current_evidence for name in evidence.proven_by]

    @property
    def unexecuted(self) -> dict[str, list[int]] | None:
        """The changed lines that no test ran, by path. None if that was not measured."""
        measured = [it.unexecuted for it in self.current_evidence if it.unexecuted is not None]
        return {path: found[path] for found in measured for path in found} if measured else None

    def is_refuted_by(self, evidence: Evidence | None) -> bool:
        """Whether the evidence is against the patch. Old failures are not, once accepted."""
        if not evidence or evidence.passed:
            return False
        return not (self.terms.accept_old_failures and evidence.only_old_failures)

    @property
    def refutations(self) -> list[Evidence]:
        return [it for it in self.current_evidence if self.is_refuted_by(it)]

    @property
    def expectations(self) -> list[Expectation]:
        return [changed for it in self.current_evidence for changed in it.expectations]

    @property
    def accepts_test_changes(self) -> bool:
        return (
            self.terms.accepted_patch is not None and self.terms.accepted_patch == self.patch_hash
        )

    @property
    def tests_passed(self) -> bool | None:
        tests = self.evidence_of("tests")
        return tests.passed if tests else None

    @property
    def unread_rules(self) -> list[str]:
        return [name for name in self.terms.rule_files if name not in self.progress.rules_seen]

    @property
    def gauntlet_passed(self) -> bool | None:
        gauntlet = self.evidence_of("gauntlet")
        return gauntlet.passed if gauntlet else None

    @property
    def standing_review(self) -> Review | None:
        return standing_review(self.proof.reviews, self.patch_hash)

    @property
    def review_passed(self) -> bool | None:
        return self.standing_review.passed if self.standing_review else None

    @property
    def attempts(self) -> list[Attempt]:
        has_one = self.kind == "run" and self.status != "queued"
        return [*self.progress.failed_attempts, self.last_attempt(self.cost)] if has_one else []

    def last_attempt(self, whole_cost: int) -> Attempt:
        rejection = self.standing_review if self.review_passed is False else None
        failures = [it.text for it in self.refutations] + ([rejection.text] if rejection else [])
        return Attempt(
            rung=len(self.progress.failed_attempts) + 1,
            model=self.terms.model,
            effort=self.terms.effort,
            cost=max(
                0, whole_cost - sum(earlier.cost for earlier in self.progress.failed_attempts)
            ),
            tests_passed=self.tests_passed,
            summary=self.progress.summary,
            failure=failures[0] if failures else "",
            patch=self.patch,
        )

    def warn(self, message: str) -> None:
        if message not in self.progress.warnings:
            self.progress.warnings.append(message)
