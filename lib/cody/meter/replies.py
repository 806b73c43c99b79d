"""Reading what the API says about money: a reply's usage, and the errors that close the route."""

from __future__ import annotations

import json
import re
from typing import Any

from cody.credit.pricing import read_usage
from cody.store.ledger_rows import Usage

_LOW_CREDIT = re.compile(rb"credit balance (is )?too low", re.IGNORECASE)
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError)


def blocking_cause(status: int, body: bytes) -> str | None:
    """Overload, rate limits and bad requests pass by themselves, and are no cause."""
    if status == 401:
        return "key_rejected"
    return "empty" if status in (400, 402) and _LOW_CREDIT.search(body) else None


class UsageReader:
    """Takes a reply in pieces of any size. A stream's output is known only at its last delta."""

    def __init__(self, *, streamed: bool, long_cache: bool) -> None:
        self.ended = False
        self._streamed = streamed
        self._long_cache = long_cache
        self._unread = bytearray()
        self._reported: dict[str, Any] = {}
        self._final = False

    def feed(self, piece: bytes) -> None:
        self._unread += piece
        if self._streamed and b"\n" in piece:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and b'"message_' in line:
                    self._take(line[5:])

    def usage(self) -> Usage | None:
        """None unless the reply got as far as its final figures."""
        try:
            if not self._streamed:
                return read_usage(json.loads(self._unread)["usage"], long_cache=self._long_cache)
            return read_usage(self._reported, long_cache=self._long_cache) if self._final else None
        except _MALFORMED:
            return None

    def _take(self, data: bytearray) -> None:
        try:
            event = json.loads(data)
            if event["type"] == "message_start":
                self._reported = dict(event["message"]["usage"])
            elif event["type"] == "message_delta":
                # Cumulative figures, with null for those that have not changed.
                self._reported |= {k: v for k, v in event["usage"].items() if v is not None}
                self._final = bool(event["delta"].get("stop_reason"))
            self.ended = event["type"] == "message_stop"
        except _MALFORMED:
            self._final = False
