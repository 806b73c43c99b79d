"""The edits in the input of Codex's `apply_patch`."""

from __future__ import annotations

import re

from cody.policy.calls import Edit
from cody.policy.places import absolute

HEADER = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File:(.*)$", re.MULTILINE)


def patch_edits(patch: str, cwd: str) -> list[Edit]:
    pieces = HEADER.split(patch.replace("\r\n", "\n"))[1:]
    return [
        _edit(action, absolute(path.strip(), cwd), body.split("\n")[1:], cwd)
        for action, path, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]


def _edit(action: str, source: str, lines: list[str], cwd: str) -> Edit:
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
