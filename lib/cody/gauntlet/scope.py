"""What is judged: all of the source, or the functions and lines that changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.base.core.text import as_text
from cody.base.messages import msg
from cody.gauntlet.context import GateContext
from cody.gauntlet.functions import Function, functions_in, is_source, is_stray
from cody.gauntlet.report import SOURCE_LIMIT, CannotJudge, read_plain
from cody.gauntlet.weakening import opt_outs, weakened_test
from cody.workspace.git.changes import FileChange
from cody.workspace.git.entries import is_plain_file


@dataclass(frozen=True)
class Scope:
    label: str
    sources: Sequence[str]  # every source file, judged or not
    functions: Mapping[str, Sequence[Function]]  # those that are judged, for each judged file
    added: Mapping[str, frozenset[int]] | None = None  # None where all lines are judged
    notes: Sequence[str] = ()

    @property
    def everything(self) -> bool:
        return self.added is None

    def all_functions(self) -> list[Function]:
        return [function for found in self.functions.values() for function in found]

    def is_new(self, path: str, first: int, last: int) -> bool:
        if self.added is None:
            return path in self.functions
        return any(first <= line <= last for line in self.added.get(path, ()))

    def holds(self, path: str, line: int) -> bool:
        inside = any(f.first <= line <= f.last for f in self.functions.get(path, ()))
        return inside or self.is_new(path, line, line)


def find_scope(context: GateContext, changes: Sequence[FileChange] | None) -> Scope:
    root, settings, sources = context.root, context.settings, _sources(context)
    whole = msg("gauntlet.scope_all", n=len(sources))
    if changes is None:
        return Scope(whole, sources, _analyse(root, sources))
    known = set(sources)
    changed = {change.path: change for change in changes if change.path in known}
    notes = [*opt_outs(changed.values())[:10], *_strays(changes, context)[:10]]
    if test := weakened_test(changes, settings):
        label = msg("gauntlet.scope_widened", whole=whole, test=test)
        return Scope(label, sources, _analyse(root, sources), notes=notes)
    functions = {
        path: _changed_functions(found, changed[path])
        for path, found in _analyse(root, list(changed)).items()
    }
    added = {path: frozenset(n for n, _ in c.added_lines()) for path, c in changed.items()}
    label = msg("gauntlet.scope_changes", n=len(changed))
    return Scope(label if changed else msg("gauntlet.scope_none"), sources, functions, added, notes)


def _sources(context: GateContext) -> list[str]:
    settings = context.settings
    sources = [
        p for p in context.files if is_source(p, settings) and is_plain_file(context.root, p)
    ]
    for place in settings.source:
        alone = settings.model_copy(update={"source": [place]})
        if not any(is_source(path, alone) for path in sources):
            raise CannotJudge(msg("gauntlet.no_source", place=place))
    return sources


def _strays(changes: Sequence[FileChange], context: GateContext) -> list[str]:
    """Moving code out of the source is the easiest way past every gate."""
    new = (c.path for c in changes if c.after and (c.before is None or c.renamed_from))
    return [msg("gauntlet.stray", path=path) for path in new if is_stray(path, context.settings)]


def _analyse(root: Path, paths: Sequence[str]) -> dict[str, list[Function]]:
    return {path: functions_in(path, read_plain(root, path, SOURCE_LIMIT)) for path in paths}


def _changed_functions(now: Sequence[Function], change: FileChange) -> list[Function]:
    """Compared by their text, so that one which only moved is left alone."""
    unchanged = Counter(old.text for old in functions_in(change.path, as_text(change.before)))
    changed = []
    for function in now:
        unchanged[function.text] -= 1
        if unchanged[function.text] < 0:
            changed.append(function)
    return changed
