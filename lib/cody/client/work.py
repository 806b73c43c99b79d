"""The client's methods that spend: run, answer, revise and ask; and waiting and cancelling."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from pydantic import ValidationError

from cody.client.base import ClientBase, Dollars, nano
from cody.core.errors import CodyError
from cody.core.files import MB, PROMPT_LIMIT
from cody.core.library_errors import recognized
from cody.messages import joined, msg
from cody.notify.updates import after_change
from cody.report.run_view import RunView, view_of
from cody.runs.log import Step
from cody.runs.orders import FollowUp, Order, Prompt, Task, Watcher

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from cody.asking.ask import AskResult

AnyOrder = TypeVar("AnyOrder", bound=Order)


class Watching(TypedDict, total=False):
    """How to follow a call that works in the foreground."""

    on_step: Callable[[Step], None]
    interrupted: threading.Event  # setting it cancels the work in good order


class Terms(TypedDict, total=False):
    """The options of `cody run`."""

    repo: str | os.PathLike[str]
    tier: str | None
    test: str | None
    setup: str | None
    roles: Sequence[str]
    accept_old_failures: bool
    focus: str  # the key of a suggested chore
    on: Sequence[str]  # the runs to build on
    context: str
    read_only: bool
    escalate: bool
    review: bool | None  # by default only for queued tasks
    budget: Dollars | None
    model: str | None
    effort: str | None
    timeout: float | None
    project: str | None
    emergency: bool
    caller: str


class RunOptions(Terms, Watching, total=False):
    pass


class AnswerOptions(Watching, total=False):
    emergency: bool
    caller: str


class ReviseOptions(AnswerOptions, total=False):
    budget: Dollars | None  # is added to the run's
    test: str | None


class AskOptions(AnswerOptions, total=False):
    system: str | None
    model: str | None
    effort: str | None
    budget: Dollars | None
    timeout: float | None
    project: str | None
    with_rules: bool
    allow_questions: bool
    start_retries: int


class WorkMethods(ClientBase):
    def run(
        self, task: str, *, wait: bool | float = True, **options: Unpack[RunOptions]
    ) -> RunView:
        """Hand a task to a worker.

        With `wait=False` the run goes on in a process of its own, and this returns once it has
        begun. A number does the same, and then waits that many seconds for its end.
        """
        watcher, terms = _split(options)
        return self._place(self._task(task, terms), wait, watcher)

    def answer(
        self, run_id: str, text: str, *, wait: bool | float = True, **options: Unpack[AnswerOptions]
    ) -> RunView:
        """Answer a run's questions, and let it go on with what is left of its budget."""
        return self._follow_up("answer", run_id, text, wait, options)

    def revise(
        self, run_id: str, text: str, *, wait: bool | float = True, **options: Unpack[ReviseOptions]
    ) -> RunView:
        """Send feedback to a run that has finished or stopped."""
        return self._follow_up("revise", run_id, text, wait, options)

    def review(
        self, run_id: str = "last", *, budget: Dollars | None = None, **watching: Unpack[Watching]
    ) -> RunView:
        """Have an independent reviewer judge a finished patch. `budget` is added to the run's."""
        from cody.runs.start import review_run

        more = 0 if budget is None else nano(budget)
        with self._changing(run_id) as (services, run):
            return view_of(review_run(services, run.id, more, Watcher(**watching)))

    def ask(
        self,
        prompt: str,
        *,
        before_sending: Callable[[], None] | None = None,
        **options: Unpack[AskOptions],
    ) -> AskResult:
        """Make one text call, on the credit or else on the subscription."""
        from cody.asking.ask import ask

        watcher, terms = _split(options)
        order = _order(Prompt, prompt, {**terms, "called_from": self._project()})
        with self._opened() as services:
            result = ask(services, order, watcher, before_sending)
            after_change(services, services.runs.get(result.run_id or ""))
            return result

    def ask_result(self, run_id: str) -> AskResult:
        """The result of an ask that was resumed with `answer`."""
        from cody.asking.ask import result_of

        with self._opened() as services:
            return result_of(services, self._find(services, run_id))

    def wait(
        self,
        run_id: str = "last",
        timeout: float | None = None,
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> RunView:
        """The run once it has ended, or as it is when the time is up."""
        from cody.runs.control import wait_for

        with self._opened() as services:
            return view_of(wait_for(services, self._find(services, run_id).id, timeout, on_step))

    def cancel(self, run_id: str = "last") -> RunView:
        """Stop a run and all its processes. The patch so far is kept."""
        from cody.runs.control import cancel

        with self._changing(run_id, "any") as (services, run):
            return view_of(cancel(services, run))

    def _task(self, text: str, terms: Mapping[str, Any]) -> Task:
        places = {"repo": self._path(terms.get("repo", ".")), "called_from": self._project()}
        return _order(Task, text, {**terms, **places})

    def _follow_up(
        self, verb: str, run_id: str, text: str, wait: bool | float, options: Mapping[str, Any]
    ) -> RunView:
        watcher, terms = _split(options)
        with self._opened() as services:
            run = self._find(services, run_id, "patch" if verb == "revise" else "any")
        order = _order(FollowUp, text, {**terms, "verb": verb, "run_id": run.id, "leg": run.leg})
        return self._place(order, wait, watcher)

    def _place(self, order: Task | FollowUp, wait: bool | float, watcher: Watcher) -> RunView:
        from cody.client import supervising

        with self._opened() as services:
            if wait is True:
                return view_of(supervising.work_on(services, order, watcher))
            run_id = supervising.detach(services.config, order)
            if wait is False:
                return view_of(services.runs.find(run_id))
        return self.wait(run_id, wait, watcher.on_step)


def _split(options: Mapping[str, Any]) -> tuple[Watcher, dict[str, Any]]:
    terms = dict(options)
    watching = {name: terms.pop(name) for name in Watching.__annotations__ if name in terms}
    return Watcher(**watching), terms


def _order(kind: type[AnyOrder], text: str, terms: dict[str, Any]) -> AnyOrder:
    if not text.strip() or len(text.encode(errors="replace")) > PROMPT_LIMIT:
        raise CodyError(msg("runs.bad_prompt", limit=PROMPT_LIMIT // MB))
    budget = None if terms.get("budget") is None else nano(terms["budget"])
    try:
        return kind(**{**terms, "text": text, "budget": budget})
    except ValidationError as error:
        fault = error.errors()[0]
        why = recognized(fault["msg"][0].lower() + fault["msg"][1:])
        raise CodyError(joined("", [f"{fault['loc'][0]}: ", why, "."]), wrong_call=True) from None
