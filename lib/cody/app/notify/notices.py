"""What is worth a notice. Each is found in the ledger's state, and queued once."""

from __future__ import annotations

from collections.abc import Iterator

from cody.app.report.digest import Digest
from cody.app.report.times import minute
from cody.base.config.user import Config
from cody.base.core import clock
from cody.base.core.money import brief_usd, fine_usd, usd
from cody.base.core.route import Route
from cody.base.core.secrets import mask
from cody.base.core.text import one_line, printable
from cody.base.messages import joined, localized, msg
from cody.base.store.history import History
from cody.base.store.outbox import Outbox
from cody.base.store.queue import QueueRows
from cody.base.store.records import Run
from cody.money.credit.balance import is_far_off
from cody.runs.services import Services
from cody.runs.state import status_word

# A topic, which occurrence of it stands now (None if none does), its message, and the figures.
News = tuple[str, object, str, dict[str, str]]
_QUIET = ("off", "expired", "not_set_up", "not_started")


def worded(notice: str, language: str, **figures: str) -> tuple[str, str]:
    """The title and the body of a notice."""
    parts = (msg(f"notices.{notice}.{part}", **figures) for part in ("title", "body"))
    title, body = (printable(mask(localized(part, language))) for part in parts)
    return f"cody: {title}", body


def queue_notices(services: Services, ended: Run | None) -> None:
    """Call it outside a transaction. Of all processes and machines, only the first has news."""
    ledger = services.ledger
    route, settings = ledger.route(), services.config.settings

    def queue(message: str, figures: dict[str, str]) -> None:
        figures |= {"balance": usd(route.standing["balance"]), "floor": brief_usd(route.floor)}
        Outbox(services.database).add(clock.now(), *worded(message, settings.language, **figures))

    def queue_once(found: list[News], *, everyone: bool = True) -> None:
        wording = {topic: (message, figures) for topic, _, message, figures in found}
        occurrences = {topic: occurrence for topic, occurrence, _, _ in found}
        ledger.tell_once(occurrences, lambda topic: queue(*wording[topic]), everyone=everyone)

    if (cause := route.standing["blocked"]) and route.reason not in _QUIET:
        queue_once([("blocked", ledger.block_number(), cause, {})], everyone=False)
    if not route.standing["away"]:
        with ledger.history() as history:
            found = [*_states(services.config, route), *_events(history, route.now)]
        queue_once(found)
    if ended and settings.notify.run_ended and _is_told_alone(services.queue, ended):
        run = services.runs.find(ended.id)
        figures = {"run": run.id, "task": one_line(run.terms.title), "cost": fine_usd(run.cost)}
        figures["status"] = status_word(run)
        queue("waiting" if run.status == "waiting" else "ended", figures)


def _is_told_alone(queue: QueueRows, run: Run) -> bool:
    """A queued run's first end is part of its batch's notice."""
    return run.kind == "run" and (run.progress.leg > 1 or not queue.has(run.id))


def queue_batch_notice(services: Services, digest: Digest) -> None:
    asked = [run.next or "" for run in digest.runs if run.questions]
    details = joined("\n", [digest.ending[-1].text, *asked[:10], digest.land or ""])
    balance = usd(services.ledger.route().standing["balance"])
    figures = {"headline": digest.headline, "details": details, "balance": balance}
    notice = worded("batch", services.config.settings.language, **figures)
    Outbox(services.database).add(clock.now(), *notice)


def _states(config: Config, route: Route) -> Iterator[News]:
    settings, standing = config.settings, route.standing
    if route.reason in _QUIET:
        return
    # Holds come back, so they are no news. No run fits in less than the cheapest budget.
    free = standing["balance"] - route.floor
    at_floor = free < min(tier.budget for tier in settings.tiers.values())
    if route.burning and route.expires_at and free > 0:
        expiry = minute(route.expires_at, settings.credit.zone)
        yield "burn", route.expires_at, "burn", {"expiry": expiry, "free": usd(free)}
    yield "floor", [standing["starts_at"], route.floor] if at_floor else None, "floor", {}


def _events(history: History, now: float) -> Iterator[News]:
    """Of the last day only: switching notices on does not send old news."""
    since = now - clock.DAY
    if used := history.last_emergency(since):
        # A script at the subscription's limit may ask every minute. Once an hour says as much.
        occurrence = used.hold_id if used.cause == "manual" else [used.at // clock.HOUR]
        yield "emergency", occurrence, f"emergency_{used.cause}", {"run": used.run_id}
    for anchor in history.anchors(since)[:1]:
        if is_far_off(anchor):
            figures = {"given": usd(anchor.amount), "expected": usd(anchor.expected)}
            yield "anchor", anchor.id, "anchor", figures
