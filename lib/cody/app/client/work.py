"""The client's functions that spend: run, answer, revise and ask; and waiting and cancelling."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from pydantic import ValidationError

from cody.app.client.base import Connection, Dollars, nano
from cody.app.notify.updates import after_change
from cody.app.report.run_view import RunView, view_of
from cody.app.report.views import View
from cody.base.core.bugs import recognized
from cody.base.core.errors import CodyError
from cody.base.core.files import MB, PROMPT_LIMIT
from cody.base.core.secrets import mask
from cody.base.messages import joined, msg
from cody.base.store.records import Run
from cody.runs import state
from cody.runs.log import Step
from cody.runs.orders import FollowUp, Order, Prompt, Task, Watcher

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from cody.runs.ask import AskResult

RECEIPT_PATIENCE = 2.0  # seconds
AnyOrder = TypeVar("AnyOrder", bound=Order)


class Watching(TypedDict, total=False):
    """How to follow a call that works in the foreground."""

    on_step: Callable[[Step], None]
    interrupted: threading.Event  # setting it cancels the work in good order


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


def run(client: Connection, task: str, *, wait: bool | float = True, **options: Any) -> RunView:
    """Hand a task to a worker. The options are those of `cody run`, and of `Watching`.

    With `wait=False` the run goes on in a process of its own, and this returns once it has
    begun. A number does the same, and then waits that many seconds for its end.
    """
    watcher, terms = _split(options)
    return _place(client, new_task(client, task, terms), wait, watcher)


def answer(
    client: Connection,
    run_id: str,
    text: str,
    *,
    wait: bool | float = True,
    **options: Unpack[AnswerOptions],
) -> RunView:
    """Answer a run's questions, and let it go on with what is left of its budget."""
    return _follow_up(client, "answer", run_id, text, wait, options)


def revise(
    client: Connection,
    run_id: str,
    text: str,
    *,
    wait: bool | float = True,
    **options: Unpack[ReviseOptions],
) -> RunView:
    """Send feedback to a run that has finished or stopped."""
    return _follow_up(client, "revise", run_id, text, wait, options)


def review(
    client: Connection,
    run_id: str = "last",
    *,
    budget: Dollars | None = None,
    worker: str | None = None,
    **watching: Unpack[Watching],
) -> RunView:
    """Have an independent reviewer judge a finished patch. `budget` is added to the run's."""
    from cody.runs.follow_up import review_run

    more = 0 if budget is None else nano(budget)
    with client.changing(run_id) as (services, run):
        return view_of(
            review_run(services, run.id, more, Watcher(**watching), (worker or "").lower())
        )


def ask(
    client: Connection,
    prompt: str,
    *,
    before_sending: Callable[[], None] | None = None,
    **options: Unpack[AskOptions],
) -> AskResult:
    """Make one text call, on the credit or else on the subscription."""
    from cody.runs.ask import ask

    watcher, terms = _split(options)
    order = _order(Prompt, prompt, {**terms, "called_from": client.project()})
    with client.opened() as services:
        result = ask(services, order, watcher, before_sending)
        after_change(services, services.runs.get(result.run_id or ""))
        return result


def ask_result(client: Connection, run_id: str) -> AskResult:
    """The result of an ask that was resumed with `answer`."""
    from cody.runs.ask import result_of

    with client.opened() as services:
        return result_of(services.ledger, client.find(services, run_id))


def wait(
    client: Connection,
    run_id: str = "last",
    timeout: float | None = None,
    on_step: Callable[[Step], None] = lambda step: None,
) -> RunView:
    """The run once it has ended, or as it is when the time is up."""
    from cody.runs.control import wait_for

    with client.opened() as services:
        return view_of(wait_for(services, client.find(services, run_id).id, timeout, on_step))


def cancel(client: Connection, run_id: str = "last") -> RunView:
    """Stop a run and all its processes. The patch so far is kept."""
    from cody.runs.control import cancel

    with client.changing(run_id, "any") as (services, run):
        return view_of(cancel(services, run))


def new_task(client: Connection, text: str, terms: Mapping[str, Any]) -> Task:
    places = {"repo": client.path(terms.get("repo") or "."), "called_from": client.project()}
    return _order(Task, text, {**terms, **places})


def _follow_up(
    client: Connection,
    verb: str,
    run_id: str,
    text: str,
    wait: bool | float,
    options: Mapping[str, Any],
) -> RunView:
    watcher, terms = _split(options)
    with client.opened() as services:
        run = client.find(services, run_id, "patch" if verb == "revise" else "any")
    order = _order(
        FollowUp, text, {**terms, "verb": verb, "run_id": run.id, "leg": run.progress.leg}
    )
    return _place(client, order, wait, watcher)


def _place(
    client: Connection, order: Task | FollowUp, waits: bool | float, watcher: Watcher
) -> RunView:
    from cody.app.client import supervising

    with client.opened() as services:
        if waits is True:
            return view_of(supervising.work_on(services, order, watcher))
        run_id = supervising.detach(services.config, order)
        if waits is False:
            return view_of(services.runs.find(run_id))
    return wait(client, run_id, waits, watcher.on_step)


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


class TooLate(CodyError):
    """The worker had finished, so the message reached nobody."""

    exit_code = 9
    code = "too_late"


@dataclass(frozen=True)
class SteerView(View):
    run_id: str
    state: str  # "taken", or "pending" until the worker's next step
    sent_at: float
    taken_at: float | None

    @property
    def text(self) -> str:
        return msg(f"steer.{self.state}", run=self.run_id)


def steer(
    client: Connection, run_id: str, text: str, *, wait: float = RECEIPT_PATIENCE
) -> SteerView:
    """Send a running worker a message, and wait up to `wait` seconds for it to be taken up.

    What becomes of a message that is still pending then is in the `steers` of the run's result.
    """
    from cody.runs.control import wait_for
    from cody.runs.inbox import Inbox

    if not text.strip() or len(text.encode(errors="replace")) > PROMPT_LIMIT:
        raise CodyError(msg("runs.bad_prompt", limit=PROMPT_LIMIT // MB))
    with client.opened() as services:
        run = _steerable(client.find(services, run_id, "patch"))
        inbox, deadline = Inbox(Path(client.folders.run(run.id))), time.monotonic() + wait
        message = inbox.post(mask(text).encode(errors="replace").decode())
        while message and message.state == "pending" and time.monotonic() < deadline:
            wait_for(services, run.id, 0.05)  # which also notices a supervisor's death
            message = inbox.find(message.id)
        if not message or message.state == "missed":
            raise _too_late(wait_for(services, run.id, RECEIPT_PATIENCE))
    return SteerView(run.id, message.state, message.sent_at, message.taken_at)


def _steerable(run: Run) -> Run:
    if run.kind == "ask" or run.status == "queued":
        raise CodyError(msg("steer.no_worker", run=run.id), code="wrong_status")
    if run.status != "running":
        raise _too_late(run)
    if not run.terms.steerable:
        raise CodyError(msg("worker.not_steerable", run=run.id), code="not_steerable")
    return run


def _too_late(run: Run) -> TooLate:
    verb = next((it for it in state.actions(run) if it in ("answer", "revise")), None)
    fix = msg("steer.send_with", verb=verb, run=run.id) if verb else msg("steer.see", run=run.id)
    return TooLate(msg("steer.too_late", run=run.id, fix=fix), run_id=run.id)
