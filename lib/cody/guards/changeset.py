"""Holds a change set to the guards: staged changes, a range of commits, or a worker's patch."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from cody.base.core.findings import BLOCKED, Finding, binding, distinct
from cody.base.core.paths import Folders
from cody.base.core.roots import project_roots
from cody.base.core.text import as_text
from cody.base.messages import msg
from cody.guards import protected
from cody.guards.disciplines import Change, Observed, judge_disciplines
from cody.guards.layers import compile_policy, without_faults
from cody.guards.model import Layer, Policy
from cody.guards.places import relative
from cody.workspace.git.changes import FileChange, is_text


def judge_changes(
    folders: Folders, policy: Policy, top: Path, changes: Sequence[FileChange]
) -> list[Finding]:
    """Judge by `policy` and, as in a session, by each other project that a changed file lies in.

    The changes' paths start at `top`, and the findings' at the root of `policy`.
    """
    top, home = top.resolve(), policy["root"]
    paths = (path for change in changes for path in (change.renamed_from, change.path) if path)
    places = dict.fromkeys(str((top / path).parent) for path in paths)
    findings = []
    for root in dict.fromkeys([home, *(root for at in places for root in project_roots(at))]):
        ruling = policy if root == home else compile_policy(folders, root)
        layers = (without_faults(ruling) if ruling["guarded"] else ruling)["layers"]
        for finding in judge_layers(layers, _seen_from(root, top, changes)):
            finding.path = Path(os.path.relpath(Path(root, finding.path), home)).as_posix()
            findings.append(finding)
    return distinct(findings)


def judge_layers(layers: Sequence[Layer], changes: Sequence[FileChange]) -> list[Finding]:
    """Judge changes by the protected paths and disciplines of these layers."""
    observed = Observed("changes", [_change(change) for change in changes])
    findings = _protected(observed, protected.POLICY_FILES, protected.POLICY_MESSAGE)
    for layer in layers:
        found = _protected(observed, layer["protected"], protected.MESSAGE)
        found += judge_disciplines(layer["disciplines"], observed)
        findings += [binding(finding, layer["name"] == "managed") for finding in found]
    return distinct(findings)


def _seen_from(root: str, top: Path, changes: Sequence[FileChange]) -> list[FileChange]:
    """The changes with paths from `root`. A file that moves in is new; one that leaves, deleted."""
    seen = []
    for change in changes:
        paths = (change.renamed_from, change.path)
        old, new = (relative(str(top / path), root) if path else None for path in paths)
        before = change.before if old or not change.renamed_from else None
        if new:
            seen.append(FileChange(new, before, change.after, old, change.is_link))
        elif old:
            seen.append(FileChange(old, before, None))
    return seen


def _protected(observed: Observed, patterns: Sequence[str], message: str) -> list[Finding]:
    return [
        Finding(BLOCKED, protected.RULE, msg(message), path) for path in observed.paths(patterns)
    ]


def _change(change: FileChange) -> Change:
    old_path = None if change.before is None else change.renamed_from or change.path
    path = None if change.after is None else change.path
    return Change(old_path, path, _text(change.before), _text(change.after))


def _text(content: bytes | None) -> str:
    """The content as text, which is empty for a binary file."""
    return as_text(content) if content and is_text(content) else ""
