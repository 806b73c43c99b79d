"""Reading a reply as it passes: its id, its usage, and how far it got."""

from __future__ import annotations

import contextlib
import json
from typing import Any

MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError)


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
