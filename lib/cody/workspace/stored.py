"""The small files that describe a copy, a patch or a journal, and the locks around them."""

from __future__ import annotations

import errno
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cody.core.errors import CodyError
from cody.core.files import write_atomically

FORMAT = 1
_MAX_FOLDER = 248
_LONG_PATHS = "The path is too long for Windows. Turn on long paths: see `cody docs platforms`."


def save(path: Path, fields: Mapping[str, object], *, durable: bool = True) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **fields}).encode(), durable=durable)


def load(path: Path) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise CodyError(f"{path} is missing or damaged. Start a new run.") from None
    if fields.pop("format") > FORMAT:
        raise CodyError(f"{path} was written by a newer cody. Upgrade this one.")
    return fields


def short_name(*texts: str | Path) -> str:
    return hashlib.sha256(b"\0".join(map(os.fsencode, texts))).hexdigest()[:16]


@contextmanager
def locked(folder: Path, name: str) -> Iterator[None]:
    from filelock import FileLock  # slow to import, and most commands never take a lock

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock"):
        yield


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """A full disk or a locked file becomes one line."""
    try:
        yield
    except OSError as error:
        where = f" ({name})" if (name := error.filename2 or error.filename) else ""
        is_long = os.name == "nt" and error.errno == errno.ENOENT and len(str(name)) >= _MAX_FOLDER
        fix = _LONG_PATHS if is_long else "Mend that and try again."
        raise CodyError(f"Cannot {doing}: {error.strerror or error}{where}. {fix}") from None
