"""Instants and lengths of time, as people read them."""

from __future__ import annotations

from datetime import tzinfo

from cody.core.clock import DAY, HOUR
from cody.core.cycles import local
from cody.core.text import count


def iso(at: float | None, zone: tzinfo | None) -> str | None:
    return None if at is None else local(at, zone).isoformat(timespec="seconds")


def minute(at: float, zone: tzinfo | None) -> str:
    return local(at, zone).strftime("%Y-%m-%d %H:%M")


def span(seconds: float, language: str = "en") -> str:
    """In one unit, rounded down: `3 days`, `47 hours`, `5 minutes`."""
    if seconds >= 2 * DAY:
        number, english, korean = seconds // DAY, "day", "일"
    elif seconds >= 2 * HOUR:
        number, english, korean = seconds // HOUR, "hour", "시간"
    else:
        number, english, korean = max(0, seconds) // 60, "minute", "분"
    return f"{int(number)}{korean}" if language == "ko" else count(int(number), english)
