"""A Windows job object, which holds every descendant and kills them when its owner dies.

It stands in for the process group. Git Bash hands on neither its parentage nor its whole
environment in a way that Windows shows, so nothing else would find what it starts.
"""

from __future__ import annotations

import contextlib
import ctypes
import sys
from collections.abc import Iterator
from ctypes import wintypes

import psutil

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
_KILL_ON_JOB_CLOSE = 0x2000
_EXTENDED_LIMITS = 9
_SET_QUOTA_AND_TERMINATE = 0x101

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("sizes", ctypes.c_size_t * 4),
        ("classes", wintypes.DWORD * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


@contextlib.contextmanager
def job_around(suspended_pid: int) -> Iterator[None]:
    """The process starts its first instruction inside the job, so no child can come before it."""
    limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
    with _closing(_kernel.CreateJobObjectW(None, None)) as job:
        size = ctypes.sizeof(limits)
        _check(_kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
        with _closing(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, 0, suspended_pid)) as process:
            _check(_kernel.AssignProcessToJobObject(job, process))
        psutil.Process(suspended_pid).resume()
        yield


@contextlib.contextmanager
def _closing(opened: int | None) -> Iterator[wintypes.HANDLE]:
    _check(opened)
    try:
        yield wintypes.HANDLE(opened)
    finally:
        _kernel.CloseHandle(wintypes.HANDLE(opened))


def _check(result: int | None) -> None:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
