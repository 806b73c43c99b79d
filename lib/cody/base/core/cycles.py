"""Calendar boundaries as UTC instants. A `zone` of None is the machine's own."""

from __future__ import annotations

import calendar
from datetime import date, datetime, time, timedelta, tzinfo


def instant(moment: date, zone: tzinfo | None) -> float:
    """A date means its midnight; a time without an offset is in `zone`."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def local(at: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(at, zone) if zone else datetime.fromtimestamp(at).astimezone()


def day_bounds(now: float, zone: tzinfo | None) -> tuple[float, float]:
    today = local(now, zone).date()
    return instant(today, zone), instant(today + timedelta(days=1), zone)


def days_left(now: float, expires_at: float, zone: tzinfo | None) -> int:
    """Calendar days on which the credit can still be used, today included."""
    last_day = local(expires_at - 0.001, zone).date()
    return max(0, (last_day - local(now, zone).date()).days + 1)


def monthly_resets(now: float, reset_day: int, zone: tzinfo | None, ahead: int) -> list[float]:
    """The last reset at or before `now`, then the next `ahead`. A short month uses its last day."""

    def reset_in(months: int) -> float:
        year, month = months // 12, months % 12 + 1
        return instant(date(year, month, min(reset_day, calendar.monthrange(year, month)[1])), zone)

    today = local(now, zone)
    current = today.year * 12 + today.month - 1
    if reset_in(current) > now:
        current -= 1
    return [reset_in(current + step) for step in range(ahead + 1)]
