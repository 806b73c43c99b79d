"""Reading a reply as it passes: its usage, what its error means, and what it is charged."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from cody.base.config.work import Price
from cody.base.store.money_types import NO_USAGE, Usage
from cody.money.credit.pricing import Bill, cost, read_usage
from cody.money.credit.spending import Permit

_GLOBAL = (None, "", "global", "not_available")
# Fields that are priced, or that only break down what is.
_UNDERSTOOD = {
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "ephemeral_5m_input_tokens",
    "ephemeral_1h_input_tokens",
    "output_tokens_details",
    "type",
    "model",
}
_USUAL_VALUES = {
    "inference_geo": (*_GLOBAL, "us"),
    "service_tier": ("standard",),
    "speed": ("standard",),
}
BUSY_STATUSES = (429, 529)
BUSY_ERRORS = ("rate_limit_error", "overloaded_error")  # the same two, inside a stream
_LOW_CREDIT = re.compile(rb"credit balance (is )?too low", re.IGNORECASE)
_SPEND_LIMIT = re.compile(
    rb"enforced_spend_limit_reached|reached your (specified )?(workspace )?API usage limit", re.I
)
_DATE = re.compile(rb"(\d{4})-(\d\d)-(\d\d)(?:(?: at |T| )(\d\d):(\d\d))?")
_SHORTEST_BLOCK = 600  # seconds, for a date that has passed by this machine's clock
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError)


class Block(NamedTuple):
    cause: str
    until: float | None = None


def block_for(status: int, body: bytes, now: float) -> Block | None:
    """The block that an error reply calls for. Overload and rate limits pass by themselves."""
    if status == 401:
        return Block("key_rejected")
    if status in (400, 402) and _LOW_CREDIT.search(body):
        return Block("empty")
    if status in (400, 429) and _SPEND_LIMIT.search(body):
        lifts_at = _named_date(body) or _next_month(now)
        return Block("spend_limit", lifts_at if lifts_at > now else now + _SHORTEST_BLOCK)
    return None


def _named_date(body: bytes) -> float | None:
    if named := _DATE.search(body):
        year, month, day, hour, minute = map(int, named.groups(b"0"))
        with contextlib.suppress(ValueError):
            return datetime(year, month, day, hour, minute, tzinfo=timezone.utc).timestamp()
    return None


def _next_month(now: float) -> float:
    """Spend limits are monthly, in UTC."""
    later = datetime.fromtimestamp(now, timezone.utc).replace(day=1) + timedelta(days=32)
    return datetime(later.year, later.month, 1, tzinfo=timezone.utc).timestamp()


class Reply:
    """Takes a reply in pieces of any size. A stream's output is known only at its last delta."""

    def __init__(self, *, streamed: bool) -> None:
        self.id: str | None = None
        self.usage: dict[str, Any] = {}  # as the API has reported it so far
        self.is_final = False  # `usage` has the final figures
        self.has_output = False
        self.error: str | None = None  # the type of the error event that ended a stream
        self.ended = False
        self._streamed = streamed
        self._unread = bytearray()

    def feed(self, piece: bytes) -> None:
        """Take the next piece of a stream, or the whole of any other reply."""
        if not self._streamed:
            self.ended = True
            with contextlib.suppress(*MALFORMED):
                self._on_message_start({"message": json.loads(piece)})
                self.is_final = True
            return
        self._unread += piece
        if b"\n" in piece:
            *lines, self._unread = self._unread.split(b"\n")
            for line in filter(self._matters, lines):
                self._take(line[5:])

    def _matters(self, line: bytearray) -> bool:
        """Once output has begun, its many deltas need not be parsed."""
        if not line.startswith(b"data:"):
            return False
        return not self.has_output or b'"message_' in line or b'"error"' in line

    def _take(self, data: bytearray) -> None:
        try:
            event = json.loads(data)
            getattr(self, "_on_" + event["type"], self._on_content)(event)
        except MALFORMED:
            self.is_final, self.has_output = False, True

    def _on_message_start(self, event: dict[str, Any]) -> None:
        self.id = event["message"].get("id")
        self.usage = dict(event["message"]["usage"])

    def _on_content(self, event: dict[str, Any]) -> None:
        self.has_output |= event["type"] != "ping"

    def _on_message_delta(self, event: dict[str, Any]) -> None:
        # Cumulative figures, with null for those that have not changed.
        self.usage |= {name: value for name, value in event["usage"].items() if value is not None}
        self.is_final, self.has_output = bool(event["delta"].get("stop_reason")), True

    def _on_message_stop(self, event: dict[str, Any]) -> None:
        self.ended = True

    def _on_error(self, event: dict[str, Any]) -> None:
        self.error, self.ended = event["error"]["type"], True


def is_regional(reported: Mapping[str, Any]) -> bool:
    return reported.get("inference_geo") not in _GLOBAL


def bill_for(reply: Reply, permit: Permit, prices: Mapping[str, Price]) -> Bill | None:
    """None for a stream that failed before it began. What is unknown counts at its worst."""
    failed_early = reply.error is not None and not reply.has_output
    if failed_early and not reply.usage:
        return None
    try:
        if reply.is_final:
            return _final_bill(reply.usage, permit, prices)
        usage = read_usage(reply.usage, long_cache=permit.quote.long_cache)
    except MALFORMED:
        usage = NO_USAGE
    if not (usage.context or failed_early):
        return Bill(permit.reservation.amount, NO_USAGE, estimated=True)
    at_worst = usage._replace(output_tokens=0 if failed_early else permit.max_tokens)
    amount = cost(at_worst, permit.quote.price, regional=is_regional(reply.usage))
    return Bill(amount, usage._replace(output_tokens=0), estimated=True)


def _final_bill(reported: Mapping[str, Any], permit: Permit, prices: Mapping[str, Price]) -> Bill:
    """The sum of the iterations, where there are any: the top-level counts leave some out."""
    quote, regional = permit.quote, is_regional(reported)
    amount, usages, estimated = 0, [], False
    for part in reported.get("iterations") or [reported]:
        usage = read_usage(part, long_cache=quote.long_cache)
        model = part.get("model") or quote.model
        price = quote.price if model == quote.model else prices.get(model)
        candidates = [price] if price else prices.values()
        amount += max(cost(usage, each, regional=regional) for each in candidates)
        estimated |= price is None
        usages.append(usage)
    return Bill(amount, Usage(*map(sum, zip(*usages, strict=True))), estimated)


def unknown_fields(reported: Mapping[str, Any], prefix: str = "usage.") -> Iterator[str]:
    """The fields of `usage` that hold something for which cody has no price."""
    for name, value in reported.items():
        if name in _UNDERSTOOD or not value or value in _USUAL_VALUES.get(name, ()):
            continue
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict):
                yield from unknown_fields(part, f"{prefix}{name}.")
            else:
                yield prefix + name
