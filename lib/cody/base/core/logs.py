"""Logs: files of lines that many processes append to."""

from __future__ import annotations

import os
import sys
import time

from cody.base.core import fastjson
from cody.base.core.files import MB, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    import io
    from collections.abc import Iterator
    from typing import Any

TAIL = 4 * MB
_APPEND_TRIES = 500
_PAST_ANY_LOG = 2**31 - 2  # a locked byte cannot be read


def append_line(file: str, line: str, *, rotate_at: int | None = None) -> None:
    """Add one line. A line that cannot be written is lost, and stops nothing."""
    try:
        os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NONBLOCK", 0)
        with open(os.open(file, flags, 0o600), "ab", buffering=0) as log:
            _write_at_end(log, line.encode(errors="backslashreplace") + b"\n")
        if rotate_at:
            rotate(file, rotate_at)
    except OSError:
        return


def rotate(file: str, limit: int) -> None:
    """Rename a log of more than `limit` bytes to `NAME.1`, in place of the one before."""
    if os.path.isfile(file) and os.path.getsize(file) > limit:
        replace(file, file + ".1")


def last_lines(file: str) -> Iterator[Any]:
    """The JSON values at the end of the file, newest first. A damaged line is passed over."""
    try:
        with open(file, "rb") as log:
            log.seek(max(os.fstat(log.fileno()).st_size - TAIL, 0))
            lines = log.read(TAIL).splitlines()
    except OSError:
        return
    for line in reversed(lines):
        try:
            yield fastjson.loads(line)
        except ValueError:
            continue


def _write_at_end(log: io.FileIO, data: bytes) -> None:
    """Write once, so that lines do not mix. Windows seeks and then writes, so it needs a lock."""
    if sys.platform == "win32":
        import msvcrt

        for _ in range(_APPEND_TRIES):
            log.seek(_PAST_ANY_LOG)
            try:
                msvcrt.locking(log.fileno(), msvcrt.LK_NBLCK, 1)
            except OSError:
                time.sleep(0.001)
                continue
            try:
                log.write(data)
            finally:
                log.seek(_PAST_ANY_LOG)
                msvcrt.locking(log.fileno(), msvcrt.LK_UNLCK, 1)
            return
    log.write(data)
