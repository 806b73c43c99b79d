"""Turning a library's error, or one that cody did not expect, into one line."""

from __future__ import annotations

import re
import sys

from cody import __version__
from cody.base.core.errors import CodyError
from cody.base.messages import Message, area, msg


class Bug(CodyError):
    exit_code = 70
    code = "bug"


def as_cody_error(error: Exception) -> CodyError:
    """Word any error as cody's own. One that is a bug gets its traceback logged."""
    if isinstance(error, CodyError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return CodyError(
            msg("cli.system_error", place=place, cause=error.strerror or error), code="system"
        )
    return Bug(msg("cli.bug", error=repr(error), log=_log(error)))


def _log(error: Exception) -> str:
    import tempfile
    import traceback

    from cody.base.core.secrets import mask

    trace = mask("".join(traceback.format_exception(error)))
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", errors="replace", prefix="cody-bug-", suffix=".log", delete=False
    ) as log:
        log.write(f"cody {__version__}, Python {sys.version}\n{trace}")
    return log.name


def recognized(text: str) -> str:
    """The same English, as a message if the catalogue has its pattern."""
    if isinstance(text, Message):
        return text
    for name, (english, _) in area("libraries").items():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(english))
        if found := re.fullmatch(pattern, text, re.DOTALL):
            fields = {field: recognized(part) for field, part in found.groupdict().items()}
            return msg(f"libraries.{name}", **fields)
    return text
