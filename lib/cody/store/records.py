"""What is kept of a run. A field added later needs a default, so that old records still open."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

from cody.core.secrets import masked_json
from cody.messages import from_json, to_json

Status = Literal[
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
]
STATUSES: tuple[Status, ...] = get_args(Status)
Emergency = Literal["manual", "sub_limit"]
# Text that keeps its place in the message catalogue when it is stored.
StoredText = Annotated[
    str,
    PlainValidator(from_json),
    PlainSerializer(lambda text: masked_json(to_json(text)), when_used="json"),
]


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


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


class Evidence(Record):
    """What cody observed of one patch. It says nothing about a later one."""

    patch_hash: str
    passed: bool
    text: str


class Finding(Record):
    rule: str
    message: StoredText
    path: str | None = None
    line: int | None = None

    def describe(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return (
            f"[{self.rule}] {place}: {self.message}" if place else f"[{self.rule}] {self.message}"
        )


class Run(Record):
    """Whoever holds the run's lock may change its record."""

    id: str
    kind: Literal["run", "ask"] = "run"
    status: Status = "running"
    title: str = ""  # the start of the task, whose whole text is in the run's folder
    created_at: float = 0
    ended_at: float | None = None
    project: str = ""
    caller: str = ""
    session: str = ""  # of the Claude Code that last started or resumed it
    root: str = ""
    started_in: str = ""  # the folder below the root that the task was given in

    tier: str | None = None
    model: str = ""
    effort: str = ""
    budget: int = 0
    timeout: float = 0
    emergency: Emergency | None = None
    route: Literal["api", "subscription"] = "api"
    test_command: str | None = None
    roles: list[str] = []
    rule_files: list[str] = []
    allow_questions: bool = True

    leg: int = 1  # grows with each answer or revision
    stage: int = 0  # the role that is at work
    conversations: dict[int, str] = {}  # Claude Code's session id, by stage
    rules_seen: list[str] = []
    worker_sandboxed: bool = False
    tests_sandboxed: bool = False

    finished: bool = False  # the worker gave its last answer, and nothing cut it short
    reason: StoredText = ""  # why it failed or stopped
    refused: bool = False  # the API route closed before its last leg had spent anything
    summary: str = ""
    summaries: dict[int, str] = {}  # by stage; `summary` joins them
    questions: list[Question] = []
    answer_by: float | None = None
    warnings: list[StoredText] = []

    patch_hash: str | None = None
    patch: str | None = None  # the path of the readable diff
    files: list[ChangedFile] = []
    ignored: list[str] = []
    tests: Evidence | None = None
    gauntlet: Evidence | None = None
    review: Evidence | None = None
    findings: list[Finding] = []
    forced: str | None = None  # the reason given to `--force-check`
    commit: str | None = None

    # Summed from the charges at each reading, so that there is no second figure to go wrong.
    cost: int = Field(0, exclude=True)
    estimated_cost: int = Field(0, exclude=True)

    def current(self, evidence: Evidence | None) -> Evidence | None:
        return evidence if evidence and evidence.patch_hash == self.patch_hash else None

    @property
    def tests_passed(self) -> bool | None:
        tests = self.current(self.tests)
        return tests.passed if tests else None

    @property
    def unread_rules(self) -> list[str]:
        return [name for name in self.rule_files if name not in self.rules_seen]

    @property
    def gauntlet_passed(self) -> bool | None:
        gauntlet = self.current(self.gauntlet)
        return gauntlet.passed if gauntlet else None

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
