"""What a run did, a line a step: short, masked and bounded, however much the worker prints."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

from cody.base.core.files import MB
from cody.base.core.secrets import mask
from cody.base.messages import from_json, to_json

STEP_LIMIT = 2_000  # characters
LOG_LIMIT = 20 * MB


class Step(NamedTuple):
    at: float
    kind: str  # "cody" for the supervisor's own; else "says", "tool", "output", "error" or "retry"
    text: str
    cost: int  # of the run so far


def shortened(text: str, limit: int) -> str:
    """Mask the text, then cut it to `limit`, so that no half of a secret is left."""
    safe = mask(text[: limit + 2_000]).encode(errors="replace").decode()
    if len(safe) > limit:
        return safe[: limit - 1] + "…"
    return text if safe == text else safe  # a message stays one


def abridged(text: str, limit: int) -> str:
    """The same for a command's output, whose end says more than its middle."""
    if len(text) <= limit:
        return shortened(text, limit)
    head, tail = limit // 4, limit * 3 // 4 - 3
    end = mask(text[-tail - 2_000 :])[-tail:].encode(errors="replace").decode()
    return f"{shortened(text, head)}\n…\n{end}"


def append(log: Path, step: Step) -> None:
    """Add a step to the log. A full disk costs the log, never the run."""
    with contextlib.suppress(OSError), log.open("ab") as file:
        if file.tell() < LOG_LIMIT:
            file.write(json.dumps({**step._asdict(), "text": to_json(step.text)}).encode() + b"\n")


class LogReader:
    def __init__(self, log: Path) -> None:
        self._log = log
        self._position = 0

    def new_steps(self) -> list[Step]:
        steps = []
        with contextlib.suppress(FileNotFoundError), self._log.open("rb") as file:
            file.seek(self._position)
            while (line := file.readline()).endswith(b"\n"):
                self._position += len(line)
                with contextlib.suppress(ValueError):  # a line that a kill cut in two
                    fields = json.loads(line)
                    steps.append(Step(**{**fields, "text": from_json(fields["text"])}))
        return steps
