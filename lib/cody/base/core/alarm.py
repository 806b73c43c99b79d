"""A time limit that also interrupts a regular expression, which no Python thread can."""

from __future__ import annotations

import signal
import sys


class OutOfTime(Exception):
    """Not TimeoutError, which `os.path` would swallow as an OSError."""


class Alarm:
    """Raises OutOfTime in its block, which must run in the main thread."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds

    if sys.platform == "win32":

        def __enter__(self) -> None:
            import ctypes

            self._before = signal.signal(signal.SIGBREAK, _give_up)
            self._kernel, self._timer = ctypes.WinDLL("kernel32"), ctypes.c_void_p()
            # The timer's thread calls Python's own C function, which needs no interpreter lock.
            ring = ctypes.pythonapi.PyErr_SetInterruptEx, ctypes.c_void_p(signal.SIGBREAK)
            milliseconds = self._seconds * 1000
            self._kernel.CreateTimerQueueTimer(
                ctypes.byref(self._timer), None, *ring, milliseconds, 0, 0
            )

        def __exit__(self, *_: object) -> None:
            self._kernel.DeleteTimerQueueTimer(None, self._timer, None)
            signal.signal(signal.SIGBREAK, self._before)

    else:

        def __enter__(self) -> None:
            self._before = signal.signal(signal.SIGALRM, _give_up)
            signal.alarm(self._seconds)

        def __exit__(self, *_: object) -> None:
            signal.alarm(0)
            signal.signal(signal.SIGALRM, self._before)


def _give_up(*_: object) -> None:
    raise OutOfTime
