"""A focus names a place that must pass the checks even if the work leaves it unchanged.

It is `PATH:FUNCTION`, `PATH:` for a file's code outside its functions, or `tests:GROUP`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.text import as_text
from cody.gauntlet.functions import Function, functions_in
from cody.gauntlet.report import SOURCE_LIMIT, read_plain
from cody.workspace.git.changes import FileChange
from cody.workspace.git.entries import is_plain_file


def focus_of_test(name: str) -> str:
    """For a failed test: its file, or else its class, package or group."""
    group, *inside = re.split("::| > ", name)
    is_whole = inside or re.search(r" |\.(py|[cm]?[jt]sx?)$", group.split(" (")[0])
    return f"tests:{group if is_whole else group.split(' (')[0].rpartition('.')[0] or group}"


def focus_of_line(path: str, functions: Sequence[Function], line: int) -> str:
    around = [function for function in functions if function.first <= line <= function.last]
    return f"{path}:{min(around, key=lambda it: it.last - it.first).name if around else ''}"


def is_there(focus: str, root: Path) -> bool:
    path, colon, name = focus.partition(":")
    if not colon or not is_plain_file(root, path):
        return False
    return name in (
        "",
        *(it.name for it in functions_in(path, read_plain(root, path, SOURCE_LIMIT))),
    )


def settings_for(settings: Gauntlet, focus: str | None) -> Gauntlet:
    """A function in focus must come within the CRAP limit: being no worse is not enough."""
    is_code = focus and not focus.startswith("tests:")
    return settings.model_copy(update={"crap_no_worse": False}) if is_code else settings


def with_focus(changes: Sequence[FileChange], focus: str, root: Path) -> Sequence[FileChange]:
    """The changes as they would be if the code in focus were new, so that every gate judges it."""
    path, _, name = focus.partition(":")
    if not is_plain_file(root, path):
        return changes
    now = read_plain(root, path, SOURCE_LIMIT).encode()
    change = next((it for it in changes if it.path == path), FileChange(path, now, now))
    text = as_text(change.before)
    inside = {
        line
        for function in functions_in(path, text)
        if name in ("", function.name)
        for line in range(function.first, function.last + 1)
    }
    kept = [line for at, line in enumerate(text.split("\n"), 1) if (at in inside) != bool(name)]
    others = [it for it in changes if it is not change]
    return [*others, replace(change, before="\n".join(kept).encode(), after=now)]
