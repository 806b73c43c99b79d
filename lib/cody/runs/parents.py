"""Runs that build on others: naming the parents, and finding the patches that a start needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cody.base.core.errors import CodyError, Refused
from cody.base.core.paths import Folders
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.runs import state
from cody.runs.folder import RunFolder
from cody.runs.services import Services
from cody.workspace.copy.stack import Layer
from cody.workspace.patch.frozen import load_patch


def build_on(records: RunRecords, run: Run, names: Iterable[str]) -> None:
    """Make the named runs the parents of a new run, and refuse those that it cannot start from."""
    for name in names:
        latest = records.last(run.root, "patch") if name.lower() == "last" else None
        parent = latest or records.find(name)
        if parent.root != run.root:
            raise CodyError(msg("land.other_project", run=parent.id), code="other_project")
        if parent.status != "applied":
            _require_patch(parent)
        if parent.id not in run.terms.on:
            run.amend(on=[*run.terms.on, parent.id])


def start_layers(services: Services, run: Run) -> list[Layer]:
    """The unapplied patches that the run builds on, parents first, as they are now.

    The run notes which they were, and lets go of the parents that are gone.
    """
    parents = [parent for name in run.terms.on for parent in _standing_for(services, name)]
    ancestors = with_ancestors(services, parents)
    layers = [
        layer_of(services.folders, _require_patch(it)) for it in ancestors if it.status != "applied"
    ]
    legs = {ancestor.id: ancestor.progress.leg for ancestor in ancestors}
    run.amend(on=list(dict.fromkeys(parent.id for parent in parents)), parent_legs=legs)
    return layers


def with_ancestors(services: Services, runs: Sequence[Run]) -> list[Run]:
    """The runs and all that their unapplied patches build on: parents first, then oldest first."""
    ordered: dict[str, Run] = {}

    def visit(run: Run) -> None:
        if run.id not in ordered:
            for name in run.terms.on if run.status != "applied" else ():
                for parent in _standing_for(services, name):
                    visit(parent)
            ordered[run.id] = run

    for run in sorted(runs, key=lambda run: run.created_at):
        visit(run)
    return list(ordered.values())


def layer_of(folders: Folders, run: Run) -> Layer:
    """What is still to be applied of the run's patch."""
    folder = RunFolder(folders, run.id)
    patch = load_patch(folder.workspace(run))
    if patch.hash != run.patch_hash:
        raise Refused(msg("land.patch_differs", run=run.id), code="patch_changed")
    layer, applied = patch.as_layer(run.id, folder.path), run.applied_paths
    return replace(layer, edits=[edit for edit in layer.edits if edit.path not in applied])


def _standing_for(services: Services, name: str) -> Iterator[Run]:
    """The run itself or, if its patch was discarded or cleaned, those that it built on."""
    run = services.runs.find(name)
    if run.status != "discarded" and (run.has_patch or run.status in ("applied", "queued")):
        yield run
    else:
        for parent in run.terms.on:
            yield from _standing_for(services, parent)


def _require_patch(parent: Run) -> Run:
    if not (state.allows(parent, "apply") and parent.has_patch):
        fields = {"run": parent.id, "status": state.status_word(parent)}
        if parent.status in ("queued", "running"):
            raise CodyError(msg("land.parent_at_work", **fields), code="busy")
        raise CodyError(msg("land.parent_without_patch", **fields), code="no_patch")
    return parent
