"""What a user asks for, as plain values that can be handed to a detached supervisor."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pydantic import ConfigDict, Field

from cody.core import clock
from cody.core.files import PROMPT_LIMIT
from cody.core.text import one_line
from cody.runs.log import Step, shortened
from cody.store.fields import Record
from cody.store.records import Emergency, Run


@dataclass
class Watcher:
    """The callbacks of whoever starts a leg, and their way to cancel it."""

    on_begun: Callable[[Run], None] = lambda run: None
    on_step: Callable[[Step], None] = lambda step: None
    interrupted: threading.Event = field(default_factory=threading.Event)


def _session() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


class Order(Record):
    model_config = ConfigDict(extra="forbid")

    text: str
    budget: int | None = None
    emergency: bool = False
    caller: str = ""
    session: str = Field(default_factory=_session)

    @property
    def urgency(self) -> Emergency | None:
        return "manual" if self.emergency else None


class NewWork(Order):
    model: str | None = None
    effort: str | None = None
    timeout: float | None = Field(None, ge=0)
    project: str | None = None
    called_from: str = ""
    queued_as: str | None = None  # the id of the queued run that this starts

    def new_run(self) -> Run:
        return Run(
            id=self.queued_as or secrets.token_hex(4),
            status="queued",
            title=one_line(shortened(self.text, 1_000)),
            created_at=clock.now(),
            project=shortened(self.project or "", 200),
            caller=shortened(self.caller, 200),
            session=self.session,
            called_from=self.called_from,
        )


class Task(NewWork):
    verb: Literal["run"] = "run"
    repo: str
    tier: str | None = None
    test: str | None = None
    setup: str | None = None
    roles: list[str] = []
    accept_old_failures: bool = False
    focus: str = ""
    on: list[str] = []  # the runs to build on
    context: str = Field("", max_length=PROMPT_LIMIT)  # what the task's words refer to
    read_only: bool = False
    escalate: bool = False
    review: bool | None = None  # None leaves it to the queue, which wants one


class Prompt(NewWork):
    system: str | None = None
    with_rules: bool = False
    allow_questions: bool = False
    start_retries: int = 2


class FollowUp(Order):
    verb: Literal["answer", "revise"]
    run_id: str
    leg: int  # the one that the user has seen, and is replying to
    test: str | None = None


class QueueOrder(Record):
    verb: Literal["queue"] = "queue"
    jobs: int
    total: int | None
    per_day: bool = False
    max_unreviewed: int
    watch: bool
    session: str = Field(default_factory=_session)
