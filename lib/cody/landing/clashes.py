"""Which waiting patches would not merge, found without a copy and without a test."""

from __future__ import annotations

import contextlib
import functools
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cody.base.core.errors import CodyError
from cody.base.core.files import stamp
from cody.base.store.records import Run
from cody.workspace.copy.stack import Layer, Stacker
from cody.workspace.git.calls import current_branch
from cody.workspace.git.entries import Entry, entry_at
from cody.workspace.git.objects import Blobs
from cody.workspace.patch.frozen import MANIFEST, read_manifest


class Clash(NamedTuple):
    paths: list[str]
    runs: list[str]  # empty where it is the user's own files that a patch does not fit


class _Waiting(NamedTuple):
    run_id: str
    folder: Path
    patch_hash: str | None
    parents: tuple[str, ...]


def clashes(root: Path, runs: Sequence[Run]) -> dict[str, Clash]:
    """For the runs of one project, in the order in which they would land."""
    here = current_branch(root) if any(run.terms.added_on for run in runs) else None
    runs = [run for run in runs if run.terms.added_on in ("", here)]
    paths = sorted({file.old_path or file.path for run in runs for file in run.files})
    waiting = (
        _Waiting(run.id, Path(run.patch or "").parent, run.patch_hash, tuple(run.unapplied_parents))
        for run in runs
    )
    with contextlib.suppress(CodyError, OSError):  # the landing itself will say what is wrong
        return _clashes(root, tuple(waiting), repr([stamp(root / path) for path in paths]))
    return {}


@functools.lru_cache(maxsize=16)
def _clashes(root: Path, waiting: tuple[_Waiting, ...], stamps: str) -> dict[str, Clash]:
    """`stamps` is only there to outdate a remembered answer."""
    layers = [read_manifest(it.folder / MANIFEST).as_layer(it.run_id, it.folder) for it in waiting]
    found: dict[str, Clash] = {}
    with tempfile.TemporaryDirectory(prefix="cody-") as scratch:
        layers, files = _in_doubt(root, layers, blobs := Blobs(Path(scratch)))
        stacker = Stacker(root, files, blobs, relocks=True)
        stack, merged = stacker.base, set[str]()
        for run, layer in zip(waiting, layers, strict=True):
            if not merged.issuperset(run.parents):
                continue
            attempt = stacker.put(stack, layer)
            if not attempt.conflicts:
                stack = attempt.stack
                merged.add(run.run_id)
                continue
            fits_alone = run.parents or not stacker.put(stacker.base, layer).conflicts
            authors = {stack.authors[it] for it in attempt.conflicts if it in stack.authors}
            found[run.run_id] = Clash(attempt.conflicts, sorted(authors) if fits_alone else [])
            for other in found[run.run_id].runs:
                found.setdefault(other, Clash(attempt.conflicts, [])).runs.append(run.run_id)
    return found


def _in_doubt(
    root: Path, layers: Sequence[Layer], blobs: Blobs
) -> tuple[list[Layer], dict[str, Entry]]:
    """The edits of files that another patch or the user has changed too, and those files now."""
    uses = Counter(path for layer in layers for path in layer.paths)
    present = {path: entry for path in uses if (entry := entry_at(root, path))}
    kept = []
    for layer in layers:
        edits = [
            edit
            for edit in layer.edits
            if max(uses[edit.old_path], uses[edit.path]) > 1
            or present.get(edit.old_path) != edit.before
        ]
        kept.append(Layer(layer.run_id, edits, layer.folder))
    needed = {path for layer in kept for path in layer.paths} & present.keys()
    return kept, {path: blobs.keep(root / path, present[path].mode) for path in needed}
