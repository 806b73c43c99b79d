"""Files of JSON lines that many processes append to."""

from __future__ import annotations

import json
import os

from cody.core.files import MB
from cody.core.locks import append

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

TAIL = 4 * MB


def append_line(file: str, line: str) -> None:
    """One write, so that lines do not mix. A failed one is lost, and stops nothing."""
    try:
        os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NONBLOCK", 0)
        with open(os.open(file, flags, 0o600), "ab", buffering=0) as log:
            append(log, line.encode(errors="backslashreplace") + b"\n")
    except OSError:
        return


def last_lines(file: str) -> Iterator[Any]:
    """The values at the end of the file, newest first. A damaged line is passed over."""
    try:
        with open(file, "rb") as log:
            log.seek(max(os.fstat(log.fileno()).st_size - TAIL, 0))
            lines = log.read(TAIL).splitlines()
    except OSError:
        return
    for line in reversed(lines):
        try:
            yield json.loads(line)
        except ValueError:
            continue
