"""Reading files that the code under test may have written."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

from cody.core.files import MB, size_label
from cody.core.text import as_text
from cody.gauntlet.report import CannotJudge
from cody.messages import msg
from cody.workspace.entries import is_plain_file

REPORT_LIMIT = 200 * MB
SOURCE_LIMIT = 2 * MB


def read_plain(folder: Path, name: str, limit: int = REPORT_LIMIT) -> str:
    if not is_plain_file(folder, name):
        raise CannotJudge(msg("gauntlet.not_a_file", name=name))
    with open(folder / name, "rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise CannotJudge(msg("gauntlet.too_large", name=name, limit=size_label(limit)))
        return as_text(file.read(limit))


def relative(name: str, root: Path) -> str:
    """A path as a report spells it, from `root` and with forward slashes."""
    path = Path(os.path.normpath(root / name.replace("\\", "/")))
    for base in (root, root.resolve()):
        if path.is_relative_to(base):
            return path.relative_to(base).as_posix()
    return path.as_posix()


@contextlib.contextmanager
def parsing(what: str) -> Iterator[None]:
    """Whatever is wrong with a report, the gate fails and says so."""
    try:
        yield
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        ParseError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise CannotJudge(msg("gauntlet.damaged", what=what, error=error)) from None
