"""Where the balance is heading, if spending goes on as it has."""

from __future__ import annotations

from itertools import pairwise

from cody.core.clock import DAY
from cody.core.route import Route
from cody.store.history import History

RATE_DAYS = 7
Point = tuple[float, int]  # an instant, and the balance then


def daily_rate(history: History, now: float) -> int:
    """The mean of the last week, or of the time since the first charge, but at least a day."""
    since = now - RATE_DAYS * DAY
    seconds = max(DAY, now - max(since, history.first_charge_at()))
    return max(0, round(history.charged_since(since) * DAY / seconds))


def projection(route: Route, rate: int, now: float, until: float) -> list[Point]:
    """The corners of the balance's line. It rests at the floor until the burn window opens."""
    standing = route.standing
    burn_at = until if route.expires_at is None else route.expires_at - standing["burn_seconds"]
    moments = (now, min(until, max(now, burn_at)), until)
    floors = (standing["floor"], min(standing["floor"], standing["burn_floor"]))
    balance = standing["balance"]
    points = [(now, balance)]
    for (start, end), floor in zip(pairwise(moments), floors, strict=True):
        wanted, room = round(rate * (end - start) / DAY), max(0, balance - floor)
        balance -= min(wanted, room)
        if 0 < room < wanted:
            points.append((start + room / rate * DAY, balance))
        if end > start:
            points.append((end, balance))
    return points


def unused_at_expiry(route: Route, rate: int, now: float) -> int | None:
    """None for credit that never expires, or already has."""
    if route.expires_at is None or route.expired:
        return None
    return max(0, projection(route, rate, now, route.expires_at)[-1][1])
