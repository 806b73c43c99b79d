"""A tool call, in the same terms whichever host made it."""

from __future__ import annotations

import os

from cody.base.core.files import MB
from cody.guards.places import absolute, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Replacement = tuple[str, str, bool]  # the old text, the new one, and whether everywhere

TEXT_LIMIT = 16 * MB
SHELL_TOOLS = ("Bash", "PowerShell", "Monitor", "run_terminal_command")
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit", "write", "search_replace")
PATCH_HEADER = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File:(.*)$"


class Edit:
    """What an edit tool is about to do. A deletion has no `path`; a move has another `source`."""

    def __init__(
        self,
        source: str,
        path: str | None,
        content: str | None = None,
        replacements: Sequence[Replacement] = (),
    ) -> None:
        self.source = source
        self.path = path
        self.content = content
        self.replacements = replacements

    def result(self, before: str) -> str | None:
        """The whole text afterwards. None if a piece to be replaced is not there."""
        if self.content is not None:
            return _plain(self.content)
        text = before
        for old, new, everywhere in self.replacements:
            old, new = _plain(old), _plain(new)
            if old not in text:
                return None
            text = text.replace(old, new, -1 if everywhere else 1) if old else text + new
        return text if self.replacements or self.path != self.source else None


class Call:
    def __init__(self, tool: str, cwd: str) -> None:
        self.tool = tool
        self.cwd = cwd
        self.command: str | None = None
        self.powershell = tool == "PowerShell"
        self.edits: list[Edit] = []
        self.reads: list[str] = []
        self.agent: str | None = None  # None where the host does not say
        self.unreadable: str | None = None  # why it cannot be judged: a name in messages/guard.py

    @property
    def acts(self) -> bool:
        return bool(self.command or self.edits or self.unreadable)

    def subject(self, root: str) -> str:
        """What the verdict log says that it was about."""
        paths = (os.path.normpath(edit.source) for edit in self.edits)
        names = ", ".join(relative(path, root) or path for path in paths)
        return self.command or names or self.tool


def read_call(tool: str, given: Any, cwd: str) -> Call:
    call = Call(tool, cwd)
    try:
        _read_input(call, given)
    except (LookupError, TypeError, AttributeError):
        call.unreadable = "unknown_input"
    return call


def _read_input(call: Call, given: Any) -> None:
    if call.tool in SHELL_TOOLS:
        call.command = _text(given.get("command", "" if call.tool == "Monitor" else None))
    elif call.tool in EDIT_TOOLS:
        call.edits = [_edit(given, call.cwd)]
    elif call.tool == "apply_patch":
        call.edits = patch_edits(_text(given["command"]), call.cwd)
    elif isinstance(given, dict):
        paths = (given.get(key) for key in ("file_path", "path", "glob"))
        call.reads = [absolute(path, call.cwd) for path in paths if isinstance(path, str)]


def _edit(given: Any, cwd: str) -> Edit:
    path = absolute(given.get("notebook_path") or given["file_path"], cwd)
    if "content" in given:
        return Edit(path, path, _text(given["content"]))
    if "notebook_path" in given:
        return Edit(path, path)
    replacements = [
        (_text(each["old_string"]), _text(each["new_string"]), bool(each.get("replace_all")))
        for each in given.get("edits", [given])
    ]
    return Edit(path, path, replacements=replacements)


def patch_edits(patch: str, cwd: str) -> list[Edit]:
    """The edits in the input of Codex's `apply_patch`."""
    import re

    pieces = re.split(PATCH_HEADER, patch.replace("\r\n", "\n"))[1:]
    return [
        _patch_edit(action, absolute(path.strip(), cwd), body.split("\n")[1:], cwd)
        for action, path, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]


def _patch_edit(action: str, source: str, lines: list[str], cwd: str) -> Edit:
    if action == "Delete":
        return Edit(source, None, "")
    if action == "Add":
        return Edit(source, source, _side(lines, "+") + "\n")
    path = source
    hunks: list[list[str]] = [[]]
    for line in "\n".join(lines).rstrip("\n").split("\n"):
        if line.strip().startswith("*** Move to:"):
            path = absolute(line.partition(":")[2].strip(), cwd)
        elif line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("***"):
            hunks[-1].append(line or " ")
    return Edit(source, path, replacements=[_replacement(hunk) for hunk in hunks if hunk])


def _replacement(hunk: list[str]) -> tuple[str, str, bool]:
    return _side(hunk, "-", " "), _side(hunk, "+", " "), False


def _side(lines: list[str], *signs: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(signs))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def text_now(path: str) -> str | None:
    """The text of a file: empty if there is none, and None if it cannot be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            data = file.read(TEXT_LIMIT + 1)
    except OSError:
        return None
    import json

    # A hook has only the standard library, in which `json` is what recognises UTF-16.
    text = data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n")
    return text if len(data) <= TEXT_LIMIT else None
