"""From the rows and the `[credit]` settings to the balance, and where it is heading."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from cody.base.config.credit import Credit
from cody.base.core.clock import DAY, HOUR
from cody.base.core.cycles import day_bounds, days_left, local
from cody.base.core.money import USD
from cody.base.core.route import Route
from cody.base.store.history import Figures, History
from cody.base.store.money_types import Anchor

if TYPE_CHECKING:
    from cody.base.core.route import Expiry, Membership, Standing

RATE_DAYS = 7
Point = tuple[float, int]  # an instant, and the balance then


def balance(history: History, credit: Credit, starts_at: float | None, now: float) -> int:
    """The cycle's last anchor or else its grant, plus later top-ups, less later charges."""
    return _balance(history.figures(starts_at or 0, now, now), credit, starts_at)


def _balance(figures: Figures, credit: Credit, starts_at: float | None) -> int:
    if figures.anchor_amount is not None:
        return figures.anchor_amount + figures.topped_up - figures.charged_since_anchor
    # What was written after the cycle's first charge counts, even if the clock had jumped back.
    in_cycle = max(figures.dated_in_cycle, figures.written_in_cycle)
    return credit.grant + figures.topped_up - (in_cycle if starts_at else figures.charged_ever)


def standing(history: History, credit: Credit, now: float) -> Standing:
    """The standing of the credit. The ledger adds this machine's key and block."""
    starts_at, expiries = credit.bounds(now)
    day_starts_at, day_ends_at = day_bounds(now, credit.zone)
    figures = history.figures(starts_at or 0, day_starts_at, now)
    membership: Membership = {
        "member": history.member,
        "cap": figures.cap,
        "spent": figures.member_spent,
        "held": figures.member_held,
        "synced_at": now,
    }
    return {
        "enabled": credit.enabled,
        "kind": credit.kind,
        "has_key": False,
        "blocked": None,
        "blocked_until": None,
        "grant": credit.grant,
        "balance": _balance(figures, credit, starts_at),
        "held": figures.held,
        "floor": credit.floor,
        "emergency_floor": min(credit.emergency.floor, credit.floor),
        "burn_floor": credit.burn.floor,
        "burn_seconds": credit.burn.hours * HOUR if credit.burn.enabled else 0,
        "starts_at": starts_at,
        "expiries": [_expiry(at, credit) for at in expiries],
        "anchored_at": figures.exact_anchor_at,
        "estimated": not figures.anchor_is_exact,
        "day_ends_at": day_ends_at,
        "spent_today": figures.spent_today,
        "emergency_today": figures.emergency_today,
        "away": None,
        "shared": membership if history.member else None,
    }


def is_far_off(anchor: Anchor) -> bool:
    """The estimate missed by more than $1, and by more than a twentieth of the balance."""
    gap = abs(anchor.expected - anchor.amount)
    return gap > max(USD, max(anchor.amount, anchor.expected) // 20)


def _expiry(at: float, credit: Credit) -> Expiry:
    offset = local(at, credit.zone).utcoffset()
    return {"at": at, "utc_offset": int(offset.total_seconds()) if offset else 0}


def pace(history: History, route: Route, credit: Credit, now: float) -> int | None:
    """What today may use so that the credit lasts until it expires. None if it never does."""
    if route.expires_at is None:
        return None
    if route.burning or route.expired:
        return max(0, route.above_floor)
    morning = max(day_bounds(now, credit.zone)[0], route.standing["starts_at"] or 0)
    room_this_morning = route.above_floor + history.charged_since(morning)
    return max(0, room_this_morning) // days_left(now, route.expires_at, credit.zone)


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
