"""Holds a change set to the guards: staged changes, a range of commits, or a worker's patch."""

from __future__ import annotations

from collections.abc import Sequence

from cody.config.guard import Guard
from cody.policy import protected
from cody.policy.calls import as_text
from cody.policy.disciplines import Change, Observed, judge_disciplines
from cody.policy.findings import BLOCKED, Finding, binding, distinct
from cody.policy.layers import new_layer
from cody.policy.model import Layer
from cody.workspace.changes import FileChange


def judge_changes(guard: Guard, changes: Sequence[FileChange]) -> list[Finding]:
    """By one `[guard]` table."""
    return judge_layers([new_layer("project", "", guard)], changes)


def judge_layers(layers: Sequence[Layer], changes: Sequence[FileChange]) -> list[Finding]:
    """By all that is in force: the `layers` of a policy."""
    observed = Observed("changes", [_change(change) for change in changes])
    findings = _protected(observed, protected.POLICY_FILES, protected.POLICY_MESSAGE)
    for layer in layers:
        found = _protected(observed, layer["protected"], protected.MESSAGE)
        found += judge_disciplines(layer["disciplines"], observed)
        findings += [binding(finding, layer["name"] == "managed") for finding in found]
    return distinct(findings)


def below(changes: Sequence[FileChange], folder: str) -> list[FileChange]:
    """The changes of a repository, as a project in one of its folders sees them."""
    if folder == ".":
        return list(changes)
    seen = []
    for change in changes:
        old, new = (_from(folder, path) for path in (change.renamed_from, change.path))
        before = change.before if old or not change.renamed_from else None
        if new:
            seen.append(FileChange(new, before, change.after, old, change.is_link))
        elif old:
            seen.append(FileChange(old, before, None))
    return seen


def _from(folder: str, path: str | None) -> str | None:
    return path[len(folder) + 1 :] if path and path.startswith(folder + "/") else None


def _protected(observed: Observed, patterns: Sequence[str], message: str) -> list[Finding]:
    return [Finding(BLOCKED, protected.RULE, message, path) for path in observed.paths(patterns)]


def _change(change: FileChange) -> Change:
    old_path = None if change.before is None else change.renamed_from or change.path
    path = None if change.after is None else change.path
    return Change(old_path, path, _text(change.before), _text(change.after))


def _text(content: bytes | None) -> str:
    """A binary file has no text to add or to keep."""
    return "" if content is None or b"\0" in content[:8000] else as_text(content)
