"""The locking that hooks need. All else uses `filelock`, whose import hooks cannot afford."""

import io
import os
import sys
import time

_APPEND_TRIES = 500
_PAST_ANY_LOG = 2**31 - 2  # a locked byte cannot be read


def is_held(path: str) -> bool:
    """Whether the owner of a `filelock` lives."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return False
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return True
    finally:
        os.close(descriptor)
    return False


def append(log: io.FileIO, data: bytes) -> None:
    """One write at the end. On Windows that is a seek and a write, so writers take turns."""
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
