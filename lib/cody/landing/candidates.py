"""Which runs take part in a landing: each is locked, and passes its own check, drift aside."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cody.base.core.errors import CodyError
from cody.base.core.findings import Finding
from cody.base.core.text import folded, shell_word
from cody.base.messages import joined, msg
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.landing.apply import accept, check_run, require_patch
from cody.landing.outcome import LandOptions, Left
from cody.proof.check import DRIFT, NEVER_FORCED, OTHER_BRANCH
from cody.proof.verdict import (
    EXPECTATIONS,
    PARENT_STALE,
    PARENT_UNAPPLIED,
    UNPROVED,
    is_a_test_change,
)
from cody.runs import state
from cody.runs.folder import RunFolder
from cody.runs.parents import layer_of
from cody.runs.services import Services
from cody.workspace.copy.stack import FileEdit, Layer
from cody.workspace.git.entries import parents
from cody.workspace.git.stored import listed

_FINDINGS_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    run: Run
    layer: Layer
    is_whole: bool = True  # nothing of the patch is left once this has landed
    forced: Sequence[Finding] = ()
    branch: str = ""  # its own, if the user's files are those of another

    @property
    def may_set_up(self) -> bool:
        """Whether the user has let `setup` run on this patch."""
        return self.run.terms.setup_patch == self.run.patch_hash

    @property
    def may_install(self) -> bool:
        """Whether they have let it see the dependency files as this patch has them."""
        return bool(self.run.terms.setup_inputs) and not self.run.progress.environment.setup_needed


def waiting_runs(records: RunRecords, root: str) -> list[Run]:
    """The project's finished patches that are neither in its files nor on a branch."""
    # Oldest first, since the tasks of one list are all of the same age.
    finished = reversed(records.newest(("ready", "review_required", "undone")))
    return [
        it
        for it in finished
        if it.project_root == root and it.has_patch and it.files and not it.delivery.branch
    ]


def admit(
    services: Services, runs: Sequence[Run], options: LandOptions, locks: contextlib.ExitStack
) -> Iterator[Candidate | Left]:
    """Lock each run until `locks` is closed, and judge it by itself."""
    for seen in runs:
        require_patch(seen, options.patch_hashes.get(seen.id))
        try:
            locks.enter_context(RunFolder(services.folders, seen.id).owned(patience=0.2))
            run = services.runs.find(seen.id)
            verdict = _judge(services, run, options)
        except CodyError as error:
            yield Left(seen.id, "check", str(error), f"cody show {seen.id}")
            continue
        require_patch(run, options.patch_hashes.get(run.id))
        yield _part(verdict, options.only) if isinstance(verdict, Candidate) else verdict


def _judge(services: Services, run: Run, options: LandOptions) -> Candidate | Left:
    accept(
        services,
        run,
        old_failures=options.accept_old_failures,
        test_changes=options.accept_test_changes,
    )
    checked = check_run(services, run, reviewed=options.reviewed)
    findings = [it for it in checked.findings if _counts(it, options)]
    is_elsewhere = any(it.rule == OTHER_BRANCH for it in checked.findings)
    standing = [it for it in findings if not options.forced or it.rule in NEVER_FORCED]
    if standing:
        return _refused(run, standing)
    if not run.files:
        return Left(run.id, "check", msg("land.no_changes"), f"cody discard {run.id}")
    return _without_setup(run, options) or Candidate(
        run,
        layer_of(services.folders, run),
        forced=findings,
        branch=run.terms.added_on if is_elsewhere else "",
    )


def _without_setup(run: Run, options: LandOptions) -> Left | None:
    inputs = [
        it for it in run.progress.environment.setup_needed if _is_named(it, options.only or ["."])
    ]
    if options.forced or not inputs:
        return None
    message = msg("land.needs_setup", paths=listed(inputs))
    return Left(run.id, "check", message, f"cody prepare {run.id}", paths=inputs)


def _counts(finding: Finding, options: LandOptions) -> bool:
    """The merge deals with drift and parents, and a part is tested anew, as that part."""
    if finding.rule in (DRIFT, PARENT_UNAPPLIED):
        return False
    if finding.rule == OTHER_BRANCH:
        return options.branch is None and not options.for_pull
    only = options.only
    if only and finding.path:
        return _is_named(finding.path, only)
    is_of_a_proof = finding.rule.endswith("-failed") or finding.rule in (UNPROVED, EXPECTATIONS)
    return not (only and is_of_a_proof)


def _refused(run: Run, findings: Sequence[Finding]) -> Left:
    message = joined("; ", [it.describe() for it in findings[:_FINDINGS_SHOWN]])
    rules = {finding.rule for finding in findings}
    if rules == {PARENT_STALE}:
        return Left(run.id, "parent", message, f"cody rebase {run.id}", runs=run.stale_parents)
    if all(map(is_a_test_change, findings)):
        tests, fix = (
            [it.test for it in run.expectations],
            f"cody land {run.id} --accept-test-changes",
        )
        return Left(run.id, "expectations", message, fix, tests=tests)
    if rules == {OTHER_BRANCH}:
        return Left(run.id, "branch", message, f"git switch {shell_word(run.terms.added_on)}")
    if rules == {"review-missing"}:
        return Left(run.id, "check", message, f"cody land {run.id} --reviewed")
    step = None if state.can_apply(run) else state.next_step(run)
    return Left(run.id, "check", message, step or f"cody check {run.id}")


def _part(whole: Candidate, only: Sequence[str]) -> Candidate:
    def is_in(edit: FileEdit, names: Sequence[str]) -> bool:
        return _is_named(edit.path, names) or _is_named(edit.old_path, names)

    if not only:
        return whole
    for name in only:
        if not any(is_in(edit, [name]) for edit in whole.layer.edits):
            raise CodyError(msg("land.not_in_patch", run=whole.run.id, path=name), code="no_path")
    edits = [edit for edit in whole.layer.edits if is_in(edit, only)]
    layer = replace(whole.layer, edits=edits)
    return replace(whole, layer=layer, is_whole=len(edits) == len(whole.layer.edits))


def _is_named(path: str, names: Sequence[str]) -> bool:
    """Whether a name is the file's, or that of a folder above it, in any letter case."""
    return not {*map(folded, names)}.isdisjoint(map(folded, [".", *parents(path), path]))
