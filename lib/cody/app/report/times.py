"""Instants and lengths of time, as people read them."""

from __future__ import annotations

import re
from datetime import date, datetime, tzinfo

from cody.base.core.clock import DAY, HOUR
from cody.base.core.cycles import day_bounds, instant, local
from cody.base.core.errors import CodyError
from cody.base.messages import msg

_UNITS = {"m": 60, "h": HOUR, "d": DAY, "w": 7 * DAY}


def iso(at: float | None, zone: tzinfo | None) -> str | None:
    return None if at is None else local(at, zone).isoformat(timespec="seconds")


def minute(at: float, zone: tzinfo | None) -> str:
    return local(at, zone).strftime("%Y-%m-%d %H:%M")


def span(seconds: float) -> str:
    """In one unit, rounded down: `3 days`, `47 hours`, `5 minutes`."""
    if seconds >= 2 * DAY:
        return msg("status.days", n=int(seconds // DAY))
    if seconds >= 2 * HOUR:
        return msg("status.hours", n=int(seconds // HOUR))
    return msg("status.minutes", n=int(max(0, seconds) // 60))


def parse_period(typed: str, now: float, zone: tzinfo | None) -> tuple[float, float]:
    """The start and end of a day (`2027-01-15`, `today`), or a moment (`36h` ago) twice."""
    text = typed.strip().lower()
    if ago := re.fullmatch(r"(\d{1,4}) ?([mhdw])", text):
        at = now - int(ago[1]) * _UNITS[ago[2]]
        return at, at
    if text in ("today", "yesterday"):
        today = day_bounds(now, zone)
        return today if text == "today" else day_bounds(today[0] - 1, zone)
    try:
        if day := re.fullmatch(r"(\d{4})[-./] ?(\d\d?)[-./] ?(\d\d?)\.?", text):
            return day_bounds(instant(date(*map(int, day.groups())), zone), zone)
        at = instant(datetime.fromisoformat(text.upper().replace("Z", "+00:00")), zone)
    except (ValueError, OverflowError, OSError):
        raise CodyError(msg("status.not_a_time", typed=typed[:40])) from None
    return at, at
