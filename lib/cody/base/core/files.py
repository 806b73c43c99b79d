"""Reading what users write, and writing so that no reader sees half a file."""

from __future__ import annotations

import os
import stat
import sys
import time

from cody.base.core.errors import CodyError
from cody.base.core.text import encoding_of
from cody.base.messages import msg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

KB = 1024
MB = 1024 * KB
PROMPT_LIMIT = 2 * MB  # of a task, a prompt or an answer


def size_label(size: int) -> str:
    return f"{size / MB:,.0f} MB" if size >= MB else f"{size / KB:,.0f} kB"


def decode_text(data: bytes, name: str, limit: int) -> str:
    """Without its BOM. Any kind of line end becomes a line feed."""
    if len(data) > limit:
        raise CodyError(msg("config.too_large", name=name, limit=size_label(limit)))
    if not (encoding := encoding_of(data)):
        raise CodyError(msg("config.not_utf8", name=name))
    text = data.decode(encoding).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str], limit: int) -> str:
    """A file that a person wrote, of at most `limit` bytes."""
    try:
        with open(path, "rb") as file:
            return decode_text(file.read(limit + 1), os.fspath(path), limit)
    except OSError as error:
        raise CodyError(msg("config.unreadable", path=path, cause=error.strerror)) from None


def write_atomically(
    path: str | os.PathLike[str], data: bytes, *, mode: int = 0o600, durable: bool = False
) -> None:
    """Replace `path` in one step. A `durable` file also survives a power cut."""
    os.makedirs(os.path.dirname(os.path.abspath(path)), mode=0o700, exist_ok=True)
    draft = f"{os.fspath(path)}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace(draft, path)
    except BaseException:
        if os.path.exists(draft):
            remove(draft)
        raise


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """`os.replace`, with the outcome that it has on POSIX."""
    _insist(lambda: os.replace(source, target), target)


def remove(path: str | os.PathLike[str]) -> None:
    """`os.unlink`, with the outcome that it has on POSIX."""
    _insist(lambda: os.unlink(path), path)


def _insist(displace: Callable[[], None], path: str | os.PathLike[str]) -> None:
    """Windows refuses while a reader has the file open, and for as long as it is read-only."""
    unlocked = False
    for pause in (0.001, 0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 1) if sys.platform == "win32" else ():
        try:
            return displace()
        except PermissionError:
            if os.path.isfile(path) and not os.path.islink(path) and not os.access(path, os.W_OK):
                os.chmod(path, stat.S_IWRITE)
                unlocked = True
            time.sleep(pause)
    try:
        return displace()
    except OSError:
        if unlocked:
            os.chmod(path, stat.S_IREAD)
        raise


def any_length(path: str | os.PathLike[str]) -> str:
    """The spelling in which Windows takes a path of 260 characters or more."""
    whole = os.path.abspath(path)
    if sys.platform != "win32" or whole.startswith("\\\\?\\"):
        return whole
    return "\\\\?\\UNC" + whole[1:] if whole.startswith("\\\\") else "\\\\?\\" + whole


def stamp(path: str | os.PathLike[str]) -> list[int] | None:
    """Differs after any edit of the file; None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino]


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
