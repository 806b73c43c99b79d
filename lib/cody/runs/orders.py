"""What a user asks for, as plain values that can be handed to a detached supervisor."""

from __future__ import annotations

import os
import secrets
from typing import Literal

from pydantic import Field

from cody.core import clock
from cody.core.text import one_line
from cody.runs.log import shortened
from cody.store.records import Emergency, Record, Run


class Order(Record):
    text: str
    budget: int | None = None
    emergency: bool = False
    caller: str = ""
    session: str = Field(default_factory=lambda: os.environ.get("CLAUDE_CODE_SESSION_ID", ""))

    @property
    def urgency(self) -> Emergency | None:
        return "manual" if self.emergency else None


class NewWork(Order):
    model: str | None = None
    effort: str | None = None
    timeout: float | None = None
    project: str | None = None

    def new_run(self) -> Run:
        return Run(
            id=secrets.token_hex(4),
            title=one_line(shortened(self.text, 1_000)),
            created_at=clock.now(),
            project=shortened(self.project or "", 200),
            caller=shortened(self.caller, 200),
            session=self.session,
        )


class Task(NewWork):
    verb: Literal["run"] = "run"
    repo: str
    tier: str | None = None
    test: str | None = None
    roles: list[str] = []


class Prompt(NewWork):
    system: str | None = None
    with_rules: bool = False
    allow_questions: bool = False
    start_retries: int = 2


class FollowUp(Order):
    verb: Literal["answer", "revise"]
    run_id: str
    leg: int  # the one that the user has seen, and is replying to
