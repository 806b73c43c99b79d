"""What the end of a session's transcript says. Only a bounded tail of it is read."""

from __future__ import annotations

import os
import time

from cody.base.core import fastjson
from cody.base.core.files import KB, MB, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Row = dict[str, Any]

TAIL_LIMIT = 4 * MB  # a pasted image makes one row of megabytes
CATCH_UP_SECONDS = 0.4
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def input_tokens(usage: dict[str, int]) -> int:
    return sum(usage.get(kind) or 0 for kind in _INPUT)


def tokens_in_context(path: str) -> int | None:
    """The last reply's input tokens. None before the first reply, and just after a compaction."""
    for row in _latest_rows(path, b'"assistant"', b"compact_boundary"):
        if row.get("subtype") == "compact_boundary":
            return None
        # Claude Code's own notices, such as an API error, are replies of no tokens.
        if row.get("type") == "assistant" and (tokens := input_tokens(_part(row, "usage") or {})):
            return tokens
    return None


def turn_used_tools(path: str) -> bool:
    for row in _latest_rows(path, b'"assistant"', b'"user"'):
        if any(block.get("type") in ("tool_use", "tool_result") for block in _blocks(row)):
            return True
        if row.get("type") == "user" and not row.get("isMeta"):
            break
    return False


def wait_for_answer(path: str, answer: str) -> None:
    """Wait for the answer's row, which often lands 50 ms after the Stop hook has started."""
    deadline = time.monotonic() + CATCH_UP_SECONDS
    seen = None
    while time.monotonic() < deadline:
        if (latest := stamp(path)) != seen:
            seen = latest
            if _ends_with(path, answer):
                return
        time.sleep(0.03)


def _ends_with(path: str, answer: str) -> bool:
    rows = _latest_rows(path, b'"assistant"', b'"user"')
    last = next((row for row in rows if row.get("type") in ("assistant", "user")), {})
    text = "".join(block.get("text", "") for block in _blocks(last)).strip()
    return last.get("type") == "assistant" and bool(text) and answer.strip().endswith(text)


def _part(row: Row, name: str) -> Any:
    message = row.get("message")
    return message.get(name) if isinstance(message, dict) else None


def _blocks(row: Row) -> list[Row]:
    content = _part(row, "content")
    return content if isinstance(content, list) else []


def _latest_rows(path: str, *marks: bytes) -> Iterator[Row]:
    """The main conversation's rows, newest first. Only a line that has a mark is parsed."""
    for line in _latest_lines(path):
        if any(mark in line for mark in marks):
            try:
                row = fastjson.loads(line)
            except ValueError:  # still being written
                continue
            if isinstance(row, dict) and not row.get("isSidechain"):
                yield row


def _latest_lines(path: str) -> Iterator[bytes]:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        position = file.seek(0, os.SEEK_END)
        limit, step, unfinished = max(0, position - TAIL_LIMIT), 32 * KB, b""
        while position > limit:
            step = min(step * 2, position - limit)
            position = file.seek(position - step)
            unfinished, *lines = (file.read(step) + unfinished).split(b"\n")
            yield from reversed(lines)
        if position == 0:
            yield unfinished
