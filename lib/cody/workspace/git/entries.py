"""A file as git sees it, and reading and writing one without following a link."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from cody.base.core.files import MB, replace

PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"
_JUNCTION = 0xA0000003


class Entry(NamedTuple):
    mode: str
    blob: str  # git's id of the content; a link's content is its target
    size: int


def same_content(one: Entry | None, other: Entry | None) -> bool:
    """The executable bit aside, which some file systems make up."""
    if one is None or other is None:
        return one is other
    return one.blob == other.blob and (one.mode == LINK) == (other.mode == LINK)


def status_of(path: str | Path) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def is_folder(status: os.stat_result | None) -> bool:
    """A real one: Windows reports a junction as a folder too."""
    return status is not None and stat.S_ISDIR(status.st_mode) and not is_link(status)


def mode_of(status: os.stat_result) -> str | None:
    """None for what git cannot hold: a folder, a pipe, a socket."""
    if stat.S_ISREG(status.st_mode):
        return EXECUTABLE if status.st_mode & stat.S_IXUSR and sys.platform != "win32" else PLAIN
    return LINK if stat.S_ISLNK(status.st_mode) else None


def parents(path: str) -> list[str]:
    """`a/b/c` lies in `a` and `a/b`."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def status_within(root: Path, path: str) -> os.stat_result | None:
    """None also where only a link would lead to it."""
    reached = all(is_folder(status_of(root / parent)) for parent in parents(path))
    return status_of(root / path) if reached else None


def open_content(path: str | Path, mode: str) -> IO[bytes]:
    if mode == LINK:
        return io.BytesIO(os.fsencode(os.readlink(path).replace(os.sep, "/")))
    return open(path, "rb", buffering=0)


def length(content: IO[bytes]) -> int:
    size = content.seek(0, os.SEEK_END)
    content.seek(0)
    return size


def chunks(source: IO[bytes], size: int) -> Iterator[bytes]:
    """The next `size` bytes, or as many as there are."""
    while size and (chunk := source.read(min(size, MB))):
        size -= len(chunk)
        yield chunk


def digest(content: IO[bytes], mode: str, copy_to: IO[bytes] | None = None) -> Entry:
    size = length(content)
    hashed = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
    for chunk in chunks(content, size):
        hashed.update(chunk)
        if copy_to:
            copy_to.write(chunk)
    return Entry(mode, hashed.hexdigest(), size)


def entry_at(root: Path, path: str) -> Entry | None:
    status = status_within(root, path)
    mode = mode_of(status) if status else None
    if mode is None:
        return None
    with open_content(root / path, mode) as content:
        return digest(content, mode)


def remove_if_empty(root: Path, folders: Iterable[str]) -> None:
    """Like git, this spares the folder that the user stands in."""
    for folder in sorted(folders, reverse=True):
        if is_folder(status_within(root, folder)):
            with suppress(OSError):
                if not os.path.samefile(root / folder, os.curdir):
                    os.rmdir(root / folder)


def make_parents(root: Path, path: str) -> None:
    """Create the folders above `path`, but never `root`: a missing root has been moved."""
    for parent in parents(path):
        (root / parent).mkdir(exist_ok=True)


def place(blob: Path, mode: str, target: Path, draft: str, permissions: int | None = None) -> None:
    """Put a stored content at `target` in one step, by way of a file called `draft` beside it."""
    staged = target.with_name(draft)
    if mode == LINK:
        leads_to = Path(os.fsdecode(blob.read_bytes())) if os.name == "nt" else blob.read_bytes()
        os.symlink(leads_to, staged, (target.parent / os.fsdecode(leads_to)).is_dir())
    else:
        usual = 0o777 if mode == EXECUTABLE else 0o666
        at_first = usual if permissions is None else 0o600
        with (
            blob.open("rb") as source,
            open(staged, "xb", opener=lambda name, flags: os.open(name, flags, at_first)) as file,
        ):
            shutil.copyfileobj(source, file)
            file.flush()
            os.fsync(file.fileno())
        if permissions is not None:
            staged.chmod(permissions)
    replace(staged, target)


def is_plain_file(folder: Path, name: str) -> bool:
    """A regular file inside `folder`, with no link on the way to it."""
    path = Path(os.path.realpath(folder), name)
    return os.path.isfile(path) and Path(os.path.realpath(path)) == path


def link(target: Path, place: Path) -> None:
    if sys.platform != "win32":
        place.symlink_to(target)
    elif target.is_dir():  # a symbolic link needs a privilege; a junction does not
        import _winapi

        try:
            _winapi.CreateJunction(str(target), str(place))
        except OSError as error:
            error.filename = str(target)  # which Python leaves out
            raise
    elif target.is_file():
        shutil.copy2(target, place)


def reach_safely(copy: Path, name: str) -> bool:
    """Make a path's folders. False if a file or a link, which could lead out, is in their way."""
    for parent in parents(name):
        if not os.path.lexists(copy / parent):
            (copy / parent).mkdir()
        elif not is_folder(status_of(copy / parent)):
            return False
    return True
