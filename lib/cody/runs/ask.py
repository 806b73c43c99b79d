"""One text call with no tools: on the credit while the route is open, else on the subscription."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Callable
from typing import Literal

from cody.base.config.tiers import tier_named
from cody.base.config.user import Config
from cody.base.config.work import EFFORTS
from cody.base.core.errors import CodyError
from cody.base.core.files import write_atomically
from cody.base.core.money import dollars
from cody.base.core.route import RouteClosed
from cody.base.core.secrets import mask
from cody.base.store.evidence import Record, StoredText
from cody.base.store.records import Emergency, Question, Run
from cody.money.credit.ledger import Ledger
from cody.runs import briefing, state
from cody.runs import context as rule_files
from cody.runs.leg import Leg, settle
from cody.runs.log import STEP_LIMIT, shortened
from cody.runs.orders import FollowUp, Prompt, Watcher
from cody.runs.plan import known_effort
from cody.runs.services import Services
from cody.workers.claude.process import CannotStart, find_claude
from cody.workers.claude.stream import Observed, split_questions
from cody.workers.claude.turn import ClaudeCode
from cody.workers.protocol import Answer

TIME_LIMITS: dict[str, int] = dict(zip(EFFORTS, (180, 300, 600, 900, 1500), strict=True))  # s
_LIMIT_TEXT = r"hit your .{0,30}limit|usage limit reached"


class AskResult(Record):
    ok: bool
    text: str = ""
    err: str | None = None
    route: Literal["api", "subscription", "legacy"] = "api"
    run_id: str | None = None
    cost_usd: float = 0
    usage: dict[str, int] = {}
    limit: bool = False  # the subscription is at its limit, and the credit could not step in
    reason: str | None = None  # why the API route was not taken
    status: str = "failed"
    questions: list[Question] = []
    warnings: list[StoredText] = []


def ask(
    services: Services, prompt: Prompt, watcher: Watcher, before_sending: Callable[[], None] | None
) -> AskResult:
    run, system = _plan(services.config, prompt)
    leg = Leg(services, run, watcher)
    call = _Call(leg, mask(prompt.text), prompt.start_retries, before_sending)
    with leg.folder.owned():
        try:
            write_atomically(leg.folder.task, system.encode(errors="replace"))
            call.on_best_route(prompt.urgency)
            run = settle(services, run)
        finally:
            if run.status != "waiting":
                with contextlib.suppress(OSError):
                    leg.folder.remove()
    return result_of(services.ledger, run).model_copy(update=call.extras())


def resume(leg: Leg, order: FollowUp, message: str) -> None:
    """Give an ask its answers, on the route that it began on, which alone has its conversation."""
    if leg.run.progress.route == "api":
        leg.hold(order.urgency)
    leg.begin("answer")
    leg.watcher.on_begun(leg.run)
    _Call(leg, message, 0, None).attempt(resumed=True)


def result_of(ledger: Ledger, run: Run) -> AskResult:
    ok = run.progress.finished or run.status == "waiting"
    return AskResult(
        ok=ok,
        text=run.progress.summary,
        err=None if ok else run.progress.reason,
        route=run.progress.route,
        run_id=run.id,
        cost_usd=dollars(run.cost),
        usage=ledger.usage_of(run.id)._asdict(),
        warnings=run.progress.warnings,
        status=run.public_status,
        questions=run.progress.questions if run.status == "waiting" else [],
    )


def _plan(config: Config, prompt: Prompt) -> tuple[Run, str]:
    """The record, and the system prompt."""
    tier = config.settings.tiers["L1"]
    if not (prompt.model and prompt.effort):
        tier = tier_named(config, "L1")
    try:
        model = config.priced_model(prompt.model or tier.model)
    except CodyError as error:
        raise CodyError(str(error), wrong_call=True) from None
    effort = known_effort(prompt.effort or tier.effort)
    budget, timeout = prompt.budget or tier.budget, prompt.timeout or TIME_LIMITS[effort]
    run = prompt.new_run(model=model, effort=effort, budget=budget, timeout=timeout)
    run.kind = "ask"
    parts = [briefing.ASK_SYSTEM if prompt.system is None else mask(prompt.system)]
    if prompt.with_rules:
        parts.append(rule_files.excerpts(rule_files.required_rules(config, run.terms.project)))
    if prompt.allow_questions:
        parts.append(briefing.ASK_QUESTIONS)
    return run, "\n\n".join(filter(None, parts))


class _Call:
    def __init__(
        self, leg: Leg, text: str, retries: int, before_sending: Callable[[], None] | None
    ) -> None:
        self.leg, self.run, self.text = leg, leg.run, text
        self.retries, self.before_sending = retries, before_sending
        self.observed = Observed()
        self.answer = Answer()
        self.closed_for: str | None = None
        self.at_limit = False

    def on_best_route(self, urgency: Emergency | None) -> None:
        self.closed_for = self._on_api(urgency)
        if self.closed_for is None:
            return
        self.run.progress.route = "subscription"
        self._begin()
        self.attempt()
        self.at_limit = not self.run.progress.finished and self._met_limit()
        automatic = self.leg.services.config.settings.credit.emergency.auto_on_sub_limit
        if self.at_limit and automatic and self.closed_for == "floor" and not urgency:
            self.at_limit = self._on_api("sub_limit") is not None

    def extras(self) -> dict[str, object]:
        """What the caller gets, and the record does not keep."""
        extras: dict[str, object] = {"text": self.answer.summary, "limit": self.at_limit}
        if self.run.progress.route == "subscription":
            extras |= {"reason": self.closed_for, "usage": self.observed.usage}
        return extras

    def _on_api(self, urgency: Emergency | None) -> str | None:
        """Returns why the route is closed, if it is or turns out to be."""
        services = self.leg.services
        try:
            self.leg.hold(urgency)
        except RouteClosed as closed:
            return closed.route.reason
        self._begin()
        self.attempt()
        if self.run.progress.stop_reason != "route_closed":
            return None
        services.ledger.settle(self.run.id)
        route = services.ledger.route(budget=self.run.terms.budget)
        return "host" if route.is_open else route.reason

    def _begin(self) -> None:
        self.leg.begin("start" if self.run.status == "queued" else "retry")

    def attempt(self, *, resumed: bool = False) -> None:
        """Make the call, and leave its outcome in the record."""
        with self.leg.ending_on_error():
            self._converse_once_started(resumed)
            self._take_answer()

    def _take_answer(self) -> None:
        run, text = self.run, mask(self.observed.text)
        self.answer = split_questions(text) if run.terms.allow_questions else Answer(summary=text)
        # A script's many answers would swell the ledger. A consultation's is wanted again.
        limit = len(text) if run.terms.allow_questions else STEP_LIMIT
        run.progress.summary = shortened(self.answer.summary, limit)
        if self.answer.questions:
            self.leg.await_answers(self.answer.questions)
        else:
            state.move(run, "reply")

    def _converse_once_started(self, resumed: bool) -> None:
        for retry in range(self.retries):
            with contextlib.suppress(CannotStart):
                return self._converse(resumed)
            time.sleep(min(0.25 * 2**retry, 5))
        return self._converse(resumed)

    def _converse(self, resumed: bool) -> None:
        leg, folder = self.leg, self.leg.folder
        progress, claude = self.run.progress, ClaudeCode(find_claude(leg.services.config))
        system = folder.task.read_text(encoding="utf-8")
        brief = leg.brief(system, self.text, progress.conversations[0] if resumed else None)
        folder.home.mkdir(exist_ok=True)
        if self.before_sending:
            self.before_sending()
        with leg.supervising() as supervision:
            turn, self.observed = claude.reply(
                brief,
                folder.private,
                folder.home,
                supervision,
                saved=self.run.terms.allow_questions,
            )
        leg.take_notes(turn)

    def _met_limit(self) -> bool:
        more = self.leg.services.config.settings.credit.emergency.sub_limit_regex
        texts = (
            re.search(each, self.run.progress.reason, re.IGNORECASE)
            for each in (_LIMIT_TEXT, *more)
        )
        return self.run.status == "failed" and (self.observed.at_limit or any(texts))
