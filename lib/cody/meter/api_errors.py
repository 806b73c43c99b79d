"""The API's errors that close the route, and those that only ask for patience."""

from __future__ import annotations

import contextlib
import re
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

BUSY_STATUSES = (429, 529)
BUSY_ERRORS = ("rate_limit_error", "overloaded_error")  # the same two, inside a stream
_LOW_CREDIT = re.compile(rb"credit balance (is )?too low", re.IGNORECASE)
_SPEND_LIMIT = re.compile(
    rb"enforced_spend_limit_reached|reached your (specified )?(workspace )?API usage limit", re.I
)
_DATE = re.compile(rb"(\d{4})-(\d\d)-(\d\d)(?:(?: at |T| )(\d\d):(\d\d))?")
_SHORTEST_BLOCK = 600  # seconds, for a date that has passed by this machine's clock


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
