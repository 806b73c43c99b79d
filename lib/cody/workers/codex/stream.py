"""Reads what `codex exec --json` prints, and the usage that its saved conversation records."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cody.workers.protocol import Answer

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def saved_conversation(home: Path, conversation: str) -> Path | None:
    return next(home.glob(f"sessions/*/*/*/rollout-*-{conversation}.jsonl"), None)


@dataclass
class Events:
    on_step: Callable[[str, str], None]
    conversation: str = ""
    text: str = ""  # its last message
    error: str = ""
    has_acted: bool = False
    completed: bool = False
    last_line: float = field(default_factory=time.monotonic)

    def take(self, line: bytes) -> None:
        self.last_line = time.monotonic()
        if not line.startswith(b"{"):  # a warning, or why it did not start
            self.error = line.decode(errors="replace").strip() or self.error
            return
        with contextlib.suppress(*_MALFORMED):
            self._take_event(json.loads(line))

    def _take_event(self, event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "thread.started":
            self.conversation = event["thread_id"]
        elif kind == "turn.completed":
            self.completed = True
        elif kind == "turn.failed":
            self.error = event["error"]["message"]
        elif kind == "error":
            self.on_step("retry", event["message"])
        elif kind == "item.started":
            self._take_call(event["item"])
        elif kind == "item.completed":
            self._take_result(event["item"])

    def _take_call(self, item: dict[str, Any]) -> None:
        self.has_acted = True
        if item["type"] == "command_execution":
            self.on_step("tool", f"Bash {item['command']}")
        elif item["type"] == "file_change":
            self.on_step("tool", "Edit " + ", ".join(it["path"] for it in item["changes"]))

    def _take_result(self, item: dict[str, Any]) -> None:
        if item["type"] == "command_execution" and item["aggregated_output"].strip():
            self.on_step("error" if item["exit_code"] else "output", item["aggregated_output"])
        elif item["type"] == "agent_message":
            self.text = item["text"]
            self.on_step("says", answer.summary if (answer := self.answer()) else self.text)

    def answer(self) -> Answer | None:
        with contextlib.suppress(*_MALFORMED):
            fields = json.loads(self.text, object_hook=_without_nulls)
            return Answer.model_validate(fields) if "summary" in fields else None
        return None


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


class Usage:
    """The stream tells of tokens only at its end, and of a reset only in the user's words."""

    def __init__(self, home: Path, resumed: str | None) -> None:
        self._home, self._position, self._total = home, 0, 0
        self._file: Path | None = None
        self.last_reply = 0.0
        self._read(resumed or "")
        self._before = self._total
        self.resets_at: float | None = None
        self.is_at_limit = False

    def tokens(self, conversation: str) -> int:
        """Those of this turn so far."""
        self._read(conversation)
        return self._total - self._before

    def _read(self, conversation: str) -> None:
        if conversation and not self._file:
            self._file = saved_conversation(self._home, conversation)
        if self._file:
            with self._file.open("rb") as lines:
                lines.seek(self._position)
                while (line := lines.readline()).endswith(b"\n"):
                    self._position += len(line)
                    with contextlib.suppress(*_MALFORMED):
                        self._take(json.loads(line)["payload"])

    def _take(self, event: dict[str, Any]) -> None:
        if event["type"] == "task_complete":
            self.is_at_limit = event["error"]["codex_error_info"] == "usage_limit_exceeded"
        elif event["type"] == "token_count":
            self.last_reply = time.monotonic()
            windows = [(event["rate_limits"] or {}).get(it) for it in ("primary", "secondary")]
            full = (it["resets_at"] for it in windows if it and it["used_percent"] >= 100)
            self.resets_at = max(filter(None, full), default=None)
            self._total = event["info"]["total_token_usage"]["total_tokens"]
