"""What a user asks for, as plain values that can be handed to a detached supervisor."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, model_validator

from cody.base.core import clock
from cody.base.core.files import PROMPT_LIMIT
from cody.base.core.text import one_line
from cody.base.store.evidence import Record
from cody.base.store.options import Flag, Options, Spending
from cody.base.store.records import Emergency, Run, Terms
from cody.runs.log import Step, shortened


@dataclass
class Watcher:
    """The callbacks of whoever starts a leg, and their way to cancel it."""

    on_begun: Callable[[Run], None] = lambda run: None
    on_step: Callable[[Step], None] = lambda step: None
    interrupted: threading.Event = field(default_factory=threading.Event)


def _session() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


class Order(Record):
    model_config = ConfigDict(extra="forbid", frozen=True)

    text: str
    emergency: bool = False
    session: str = Field(default_factory=_session)

    @model_validator(mode="before")
    @classmethod
    def _none_is_not_given(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value is not None}

    @property
    def urgency(self) -> Emergency | None:
        return "manual" if self.emergency else None


class NewWork(Order, Spending):
    queued_as: str | None = None  # the id of the queued run that this starts

    def new_run(self, **settled: Any) -> Run:
        """A queued record with these options, and with what has been `settled` of them."""
        labels = {"project": shortened(self.project, 200), "caller": shortened(self.caller, 200)}
        title = one_line(shortened(self.text, 1_000))
        terms = Terms.model_validate(
            {**dict(self), **labels, "title": title, "was_queued": bool(self.queued_as), **settled}
        )
        run_id = self.queued_as or secrets.token_hex(4)
        return Run(id=run_id, status="queued", created_at=clock.now(), terms=terms)


class Task(NewWork, Options):
    verb: Literal["run"] = "run"
    issue: str = ""
    added_on: str = ""
    repository: str = ""  # the main worktree, for a queued task whose own may be removed
    repo: Annotated[str, Flag("--repo", "D", "A folder of the repository to work on.")] = "."
    context: Annotated[
        str,
        Field(max_length=PROMPT_LIMIT),
        Flag("--context", "TEXT", "What the task refers to, such as a plan."),
    ] = ""


class Prompt(NewWork):
    system: str | None = None
    with_rules: bool = False
    allow_questions: bool = False
    start_retries: int = 2


class FollowUp(Order):
    verb: Literal["answer", "revise"]
    run_id: str
    leg: int  # the one that the user has seen, and is replying to
    budget: int = 0  # is added to the run's
    caller: str = ""
    test: str | None = None


class QueueOrder(Record):
    verb: Literal["queue"] = "queue"
    jobs: int
    total: int | None
    per_day: bool = False
    max_unreviewed: int
    codex_runs: int = 10
    watch: bool
    session: str = Field(default_factory=_session)
