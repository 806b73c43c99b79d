"""From the rows and the `[credit]` settings to the figures that decide."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from cody.config.credit import Credit
from cody.core.clock import HOUR
from cody.core.cycles import day_bounds, days_left, local
from cody.core.money import USD
from cody.core.route import Route
from cody.store.ledger_rows import Anchor, LedgerRows

if TYPE_CHECKING:
    from cody.core.route import Expiry, Standing


def balance(rows: LedgerRows, credit: Credit, starts_at: float | None, now: float) -> int:
    """The cycle's last anchor or else its grant, plus later top-ups, less later charges."""
    start = starts_at or 0
    anchors = rows.anchors(start)
    if not anchors:
        charged = _charged_in_cycle(rows, start, now) if start else rows.charged_until()
        return credit.grant + rows.topped_up(since=start) - charged
    anchor = anchors[0]
    charged = rows.charged_until() - rows.charged_until(anchor.last_charge_id)
    # A figure that the user gave already holds the true cost of the runs before it.
    given_at = next((given.at for given in anchors if given.source != "cycle"), start)
    charged -= rows.late_corrections(anchor.last_charge_id, given_at)
    return anchor.amount + rows.topped_up(after_id=anchor.last_topup_id) - charged


def _charged_in_cycle(rows: LedgerRows, start: float, now: float) -> int:
    """What was written after the cycle's first charge counts, even if the clock had jumped back."""
    dated = rows.charged_since(start)[0]
    if not (first := rows.earliest_charge(start, now)):
        return dated
    written = rows.charged_until() - rows.charged_until(first - 1)
    return max(dated, written - rows.late_corrections(first, start))


def standing(rows: LedgerRows, credit: Credit, now: float, *, has_key: bool) -> Standing:
    starts_at, expiries = credit.bounds(now)
    day_starts_at, day_ends_at = day_bounds(now, credit.zone)
    spent_today, emergency_today = rows.charged_since(day_starts_at)
    anchors = rows.anchors(starts_at or 0)
    exact = next((anchor for anchor in anchors if not anchor.estimated), None)
    still_exact = (
        exact is not None
        and exact is anchors[0]
        and rows.charged_until(exact.last_charge_id) == rows.charged_until()
    )
    block = rows.last_event("blocked")
    if now >= (block.get("until") or math.inf):
        block = {}
    return {
        "enabled": credit.enabled,
        "kind": credit.kind,
        "has_key": has_key,
        "blocked": block.get("cause"),
        "blocked_until": block.get("until"),
        "grant": credit.grant,
        "balance": balance(rows, credit, starts_at, now),
        "held": sum(max(0, hold.amount - hold.spent) for hold in rows.open_holds()),
        "floor": credit.floor,
        "emergency_floor": min(credit.emergency.floor, credit.floor),
        "burn_floor": credit.burn.floor,
        "burn_seconds": credit.burn.hours * HOUR if credit.burn.enabled else 0,
        "starts_at": starts_at,
        "expiries": [_expiry(at, credit) for at in expiries],
        "anchored_at": exact.at if exact else None,
        "estimated": not still_exact,
        "day_ends_at": day_ends_at,
        "spent_today": spent_today,
        "emergency_today": emergency_today,
    }


def is_far_off(anchor: Anchor) -> bool:
    """The estimate missed by more than $1, and by more than a twentieth of the balance."""
    gap = abs(anchor.expected - anchor.amount)
    return gap > max(USD, max(anchor.amount, anchor.expected) // 20)


def _expiry(at: float, credit: Credit) -> Expiry:
    offset = local(at, credit.zone).utcoffset()
    return {"at": at, "utc_offset": int(offset.total_seconds()) if offset else 0}


def pace(rows: LedgerRows, route: Route, credit: Credit, now: float) -> int | None:
    """What today may use so that the credit lasts until it expires. None if it never does."""
    if route.expires_at is None:
        return None
    if route.burning or route.expired:
        return max(0, route.room)
    morning = max(day_bounds(now, credit.zone)[0], route.standing["starts_at"] or 0)
    room_this_morning = route.room + rows.charged_since(morning)[0]
    return max(0, room_this_morning) // days_left(now, route.expires_at, credit.zone)
