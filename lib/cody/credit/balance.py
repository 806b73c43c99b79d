"""From the rows and the `[credit]` settings to the figures that decide."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cody.config.credit import Credit
from cody.core.clock import HOUR
from cody.core.cycles import day_bounds, days_left, local
from cody.core.money import USD
from cody.core.route import Route
from cody.store.history import Figures, History
from cody.store.money_types import Anchor

if TYPE_CHECKING:
    from cody.core.route import Expiry, Membership, Standing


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
