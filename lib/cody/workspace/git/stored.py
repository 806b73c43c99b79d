"""The small files that describe a copy, a patch or a journal, and the locks around them."""

from __future__ import annotations

import errno
import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cody.base.core.errors import CodyError
from cody.base.core.files import write_atomically
from cody.base.core.text import printable
from cody.base.messages import msg

FORMAT = 2
_MAX_FOLDER = 248


def save(path: Path, fields: Mapping[str, object], *, durable: bool = True) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **fields}).encode(), durable=durable)


def load(path: Path) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = fields.pop("format") > FORMAT
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise CodyError(msg("workspace.damaged_file", path=path), code="damaged") from None
    if is_newer:
        raise CodyError(msg("workspace.newer_file", path=path), code="newer_format")
    return fields


def listed(paths: Sequence[str]) -> str:
    shown = printable(", ".join(paths[:10])).replace("\n", "\\n")
    return msg("workspace.and_more", paths=shown, more=len(paths) - 10) if paths[10:] else shown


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
    """Turn a system error, such as a full disk, into one line that says what was being done."""
    try:
        yield
    except OSError as error:
        where = f" ({name})" if (name := error.filename2 or error.filename) else ""
        is_long = os.name == "nt" and error.errno == errno.ENOENT and len(str(name)) >= _MAX_FOLDER
        fix = msg("workspace.long_paths" if is_long else "workspace.mend_that")
        reason = f"{error.strerror or error}{where}"
        said = msg("workspace.cannot", doing=doing, reason=reason, fix=fix)
        raise CodyError(said, code="file_error") from None
