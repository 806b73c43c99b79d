"""The CRAP scores that functions had before the changes, for `crap_no_worse`.

Coverage depends on the tests too, so it is measured again, on a copy with the changes taken back.
"""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Sequence

from cody.core.text import as_text
from cody.gauntlet.context import GateContext
from cody.gauntlet.coverage import Coverage
from cody.gauntlet.crap import Score, score_of
from cody.gauntlet.functions import Function, functions_in
from cody.gauntlet.reading import SOURCE_LIMIT, read_plain
from cody.gauntlet.report import CannotJudge
from cody.gauntlet.reports import Reports
from cody.gauntlet.suite import judge_tests
from cody.workspace.changes import FileChange
from cody.workspace.entries import status_within
from cody.workspace.links import reach_safely
from cody.workspace.removal import remove_folder


def scores_before(
    context: GateContext, changes: Sequence[FileChange], scores: Sequence[Score]
) -> dict[Function, Score]:
    """A new function has none. If the old tests give no coverage, today's stands in."""
    changed = {change.path: change for change in changes}
    pairs = [(it, _old_self(context, it.function, changed.get(it.function.path))) for it in scores]
    olds = {score: old for score, old in pairs if old}
    coverage = _old_coverage(context, changes, {old.path for old in olds.values()}) if olds else {}
    return {
        score.function: score_of(old, coverage) if coverage else score._replace(function=old)
        for score, old in olds.items()
    }


def _old_self(context: GateContext, now: Function, change: FileChange | None) -> Function | None:
    if change is None:
        return now
    olds = functions_in(change.renamed_from or change.path, as_text(change.before))
    current = functions_in(now.path, read_plain(context.root, now.path, SOURCE_LIMIT))
    untouched = {function.text for function in current} - {now.text}
    namesakes = [old for old in olds if old.name == now.name and old.text not in untouched]
    lines = now.text.split("\n")
    likeness = {it: difflib.SequenceMatcher(None, it.text.split("\n"), lines) for it in namesakes}
    return max(namesakes, key=lambda old: likeness[old].ratio(), default=None)


def _old_coverage(context: GateContext, changes: Sequence[FileChange], paths: set[str]) -> Coverage:
    old = context.on_a_copy()
    for path in (change.path for change in changes if not change.is_link):
        if status_within(old.root, path):
            remove_folder(old.root / path)
    for change in changes:
        path = change.renamed_from or change.path
        is_free = reach_safely(old.root, path) and not status_within(old.root, path)
        if change.before is not None and is_free:
            (old.root / path).write_bytes(change.before)
    with contextlib.suppress(CannotJudge):
        reports = Reports.expect(old)
        judge_tests(old, reports)
        return reports.coverage(paths)
    return {}
