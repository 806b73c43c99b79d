"""What a run asks of a worker, and what it gets back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypedDict

from cody.base.config.live import LiveConfig
from cody.base.config.mcp import Server
from cody.base.messages import msg
from cody.base.store.evidence import Record
from cody.base.store.records import Question, StopReason
from cody.confine.access import Confinement
from cody.confine.limits import Limits
from cody.money.credit.spending import Spender

ALL_TOOLS = ("Read", "Edit", "Write", "Glob", "Grep", "Bash")
ANSWER_SCHEMA = {
    "type": "object",
    "properties": {
        "summary": {"type": "string"},
        "title": {"type": "string", "description": "If you changed files: a commit title."},
        "verdict": {
            "type": "string",
            "enum": ["apply", "do_not_apply"],
            "description": "Only if you review someone else's patch.",
        },
        "findings": {
            "type": "array",
            "description": "Only if you review someone else's patch: what must be mended.",
            "items": {
                "type": "object",
                "properties": {
                    "path": {"type": "string"},
                    "line": {"type": "integer"},
                    "message": {"type": "string"},
                },
                "required": ["path", "message"],
            },
        },
        "questions": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "question": {"type": "string"},
                    "options": {"type": "array", "items": {"type": "string"}},
                    "recommended": {"type": "string"},
                },
                "required": ["question"],
            },
        },
    },
    "required": ["summary"],
}


class ReviewFinding(Record):
    path: str
    line: int | None = None
    message: str


class Answer(Record):
    summary: str = ""
    title: str = ""
    verdict: str | None = None
    findings: list[ReviewFinding] = []
    questions: list[Question] = []


class ShellLimits(TypedDict):
    """A role's patterns for Bash, in Claude Code's form: `git diff:*` or `git diff *`."""

    only: list[str] | None
    never: list[str]


class CutShort(Exception):
    """The worker did not get to its answer."""

    def __init__(self, why: StopReason, reason: str) -> None:
        super().__init__(reason)
        self.why = why


@dataclass(frozen=True)
class Abilities:
    """What a run may count on. What a worker cannot do is refused, or said in the result."""

    metered: bool  # its requests are paid from the credit, through the meter
    steerable: bool  # it takes messages while it works
    proves_reads: bool  # it shows which files it has read whole
    has_extensions: bool = False  # it can use the project's skills and MCP servers


@dataclass(frozen=True)
class Brief:
    """What the worker is told, and what it may use."""

    system: str
    message: str
    model: str  # empty for the worker's own choice
    effort: str
    max_tokens: int  # of one reply
    resume: str | None = None  # the id of the conversation that it goes on with
    tools: Sequence[str] = ()


@dataclass(frozen=True)
class Place:
    """Where a worker works, and what holds it there."""

    root: Path  # the user's own tree
    copy: Path
    cwd: Path  # the project's folder in the copy
    private: Path  # for the worker's program; its commands cannot read it
    temp: Path
    policy: Path  # what its guard judges by
    env: Mapping[str, str]  # of its shell
    confinement: Confinement | None
    limits: Limits
    readable: Sequence[Path] = ()  # more folders for its file tools, such as that of the rules
    skills: Path | None = None
    servers: Mapping[str, Server] = field(default_factory=dict)


@dataclass(frozen=True)
class Supervision:
    """How the run follows a turn, and ends it."""

    tree: str  # the name of its processes
    config: LiveConfig
    spender: Spender | None
    time_limit: float  # of the whole run
    time_left: Callable[[], float]
    is_cancelled: Callable[[], bool]
    on_step: Callable[[str, str], None]
    on_conversation: Callable[[str], None]  # hears its id as soon as it has one
    messages: Callable[[], Mapping[str, str]] = dict  # the user's that are waiting, by id
    on_taken: Callable[[str], None] = lambda message_id: None
    tokens_used: int = 0  # by the leg's earlier turns, outside the meter

    def due_stop(self, silent_for: float) -> CutShort | None:
        patience = self.config.config.settings.worker.stall_s
        if self.is_cancelled():
            return CutShort("cancelled", msg("runs.cancelled"))
        if self.time_left() < 0:
            return CutShort("time_limit", msg("runs.time_limit", seconds=self.time_limit))
        if silent_for > patience:
            return CutShort("stalled", msg("runs.stalled", seconds=patience))
        return None


@dataclass
class Turn:
    """What came of one start of a worker, also of one that was cut short."""

    answer: Answer | None = None
    text: str = ""  # its last words
    cut: CutShort | None = None
    read_whole: set[Path] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    rate_limited: int = 0  # replies that told of a rate limit or an overload
    tokens: int = 0  # that no meter has counted
    paused_until: float | None = None  # when the usage limit that it has met is reset


class Worker(Protocol):
    @property
    def abilities(self) -> Abilities: ...

    def can_resume(self, private: Path, conversation: str) -> bool:
        """Whether that conversation got far enough to go on with."""

    def turn(self, brief: Brief, place: Place, supervision: Supervision) -> Turn:
        """Work until there is an answer. None of its processes is alive afterwards."""
