"""Puts runs' patches on a branch of a remote, and never overwrites another person's commit."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.base.core.errors import CodyError, Refused
from cody.base.core.faults import fault_point
from cody.base.core.files import write_atomically
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.forge.description import title_of
from cody.workspace.apply.branch import make_commits
from cody.workspace.copy.stack import FileEdit, Layer
from cody.workspace.git import remotes
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import listed
from cody.workspace.patch.frozen import MANIFEST, read_manifest
from cody.workspace.patch.reading import sides_between

_PUSHED = "pushed.json"  # in a run's folder: the manifest of its patch as it was pushed last
_PROTECTED = re.compile(r"(?i)GH006|GH013|protected branch|rule violations")


@dataclass(frozen=True)
class Target:
    root: Path
    remote: str
    branch: str
    base: str  # the name of the branch that it is to be merged into
    base_tip: str


def branch_for(run: Run) -> str:
    words = re.findall(r"[a-z0-9]+", title_of(run).lower())[:5]
    return "cody/" + "-".join([*words, run.id])


def push_runs(records: RunRecords, runs: Sequence[Run], target: Target) -> bool:
    """Returns whether anything was pushed. The caller holds the runs' locks."""
    tip = remotes.fetched_tip(target.root, target.remote, target.branch)
    if tip and all(map(_is_pushed, runs)):
        return False
    if not tip or any(tip in run.delivery.own_tips for run in runs):
        _replace_branch(records, runs, target, tip)
    else:
        _add_to_branch([run for run in runs if not _is_pushed(run)], target, tip)
    fault_point("pr.pushed")
    for folder in map(_folder, runs):
        write_atomically(folder / _PUSHED, (folder / MANIFEST).read_bytes())
    return True


def _replace_branch(
    records: RunRecords, runs: Sequence[Run], target: Target, tip: str | None
) -> None:
    commit = _commits(target, target.base_tip, runs, [_whole(run) for run in runs])
    if remotes.has_same_files(target.root, commit, target.base_tip):
        raise Refused(msg("forge.nothing_new", base=target.base), code="nothing_new")
    for run in runs:  # first, so that a kill after the push leaves no commit of unknown origin
        run.delivery.own_tips.append(commit)
        records.save(run)
    _push(target, commit, replacing=tip)


def _add_to_branch(changed: Sequence[Run], target: Target, tip: str) -> None:
    """For a branch that has another person's commits."""
    commit = _commits(target, tip, changed, [_since_pushed(run) for run in changed])
    if not remotes.has_same_files(target.root, commit, tip):
        _push(target, commit, replacing=None)


def _folder(run: Run) -> Path:
    return Path(run.patch or "").parent


def _is_pushed(run: Run) -> bool:
    kept = _folder(run) / _PUSHED
    return kept.exists() and read_manifest(kept).hash == run.patch_hash


def _whole(run: Run) -> Layer:
    return read_manifest(_folder(run) / MANIFEST).as_layer(run.id, _folder(run))


def _since_pushed(run: Run) -> Layer:
    folder = _folder(run)
    if not (folder / _PUSHED).exists():
        return _whole(run)
    forms = (read_manifest(folder / name) for name in (_PUSHED, MANIFEST))
    old, new = sides_between(Path(run.root), Blobs(folder), *forms)
    return Layer(
        run.id, [FileEdit(it, it, old.get(it), new.get(it)) for it in sorted({*old, *new})], folder
    )


def _commits(target: Target, tip: str, runs: Sequence[Run], layers: Sequence[Layer]) -> str:
    """One for each run, on `tip`. Returns the last."""
    messages = (f"{title_of(run)}\n\nCody-Run: {run.id}\n" for run in runs)
    commits = list(zip(layers, messages, strict=True))
    try:
        with tempfile.TemporaryDirectory(prefix="cody-") as scratch:
            return make_commits(target.root, tip, commits, Blobs(Path(scratch)))[-1]
    except Refused as refusal:
        if refusal.code != "needs_uncommitted":
            raise
        run_id, paths = refusal.details["run_id"], refusal.details["paths"]
        assert isinstance(paths, list)
        if tip == target.base_tip:
            said = msg("forge.unlike_base", run=run_id, base=target.base, paths=listed(paths))
        else:
            said = msg("forge.unlike_theirs", run=run_id, branch=target.branch, paths=listed(paths))
        raise Refused(said, code="conflict", **refusal.details) from None


def _push(target: Target, commit: str, replacing: str | None) -> None:
    try:
        remotes.push(target.root, target.remote, commit, target.branch, replacing=replacing)
    except CodyError as error:
        if _PROTECTED.search(str(error)):
            said = msg("forge.protected", branch=target.branch, remote=target.remote)
            raise CodyError(said, code="protected_branch") from None
        raise CodyError(msg("forge.not_pushed", error=error), code="not_pushed") from None
