"""All that stands between a patch and the user's files: the run's state, content and drift."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from cody.base.config.project import Project
from cody.base.config.user import Config
from cody.base.core.findings import Finding
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.proof.verdict import (
    PARENT_UNAPPLIED,
    UNPROVED,
    stored_findings,
    unproved_judge,
    without_accepted,
)
from cody.workspace.apply.writing import drift, unsafe_paths
from cody.workspace.copy.create import Workspace
from cody.workspace.git.calls import current_head
from cody.workspace.patch.frozen import Patch, load_patch, patch_changes

DRIFT = "drift-file"
REVIEW = "review-missing"
CLOSED = "not-applicable"
UNSAFE = "unsafe-path"
CHANGED = "patch-changed"
NEVER_FORCED = (DRIFT, REVIEW, CLOSED, UNSAFE, CHANGED, PARENT_UNAPPLIED)


@dataclass
class Checked:
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # shown, and no obstacle

    def as_json(self) -> dict[str, object]:
        findings = [finding.as_json() for finding in self.findings]
        return {"ok": not findings, "findings": findings, "notes": self.notes}


def check(
    config: Config, project: Project, run: Run, workspace: Workspace, *, reviewed: bool
) -> Checked:
    if accepts_old_failures(config, project):
        run = run.model_copy()
        run.amend(accept_old_failures=True)
    checked = content_findings(config, project, workspace)
    if run.accepts_test_changes:
        checked.findings = without_accepted(checked.findings)
    checked.findings[:0] = stored_findings(run)
    if not checked.findings and run.terms.test and not run.evidence_of("judge"):
        checked.findings += unproved_judge(run, project.settings.proof)
    if run.has_strict_tier and not reviewed:
        message = msg("checks.review_missing", tier=run.terms.tier)
        checked.findings.append(Finding(rule=REVIEW, message=message))
    patch = load_patch(workspace)
    checked.findings += _mismatches(run, workspace, patch)
    for path in unsafe_paths(workspace, patch):
        message = msg("checks.unsafe_path")
        checked.findings.append(Finding(rule=UNSAFE, path=path, message=message))
    checked.findings += _unlike_start(run, workspace, patch)
    if current_head(workspace.root) != workspace.head:
        checked.notes.append(msg("checks.head_moved"))
    return checked


def accepts_old_failures(config: Config, project: Project) -> bool:
    """By the project's setting if it has one and is trusted, else by the user's."""
    theirs = project.settings.check
    is_theirs = project.trusted and "old_failures" in theirs.model_fields_set
    return (theirs if is_theirs else config.settings.check).old_failures == "accept"


def _unlike_start(run: Run, workspace: Workspace, patch: Patch) -> list[Finding]:
    """How the user's files differ from the run's start, where that matters to the patch."""
    if parents := run.unapplied_parents:
        ids = " ".join([*parents, run.id])
        message = msg("land.parents_first", runs=", ".join(parents), ids=ids)
        return [Finding(rule=PARENT_UNAPPLIED, message=message)]
    done = run.applied_paths
    done |= {change.old_path for change in patch.changes if change.old_path and change.path in done}
    message = msg("checks.drift", run=run.id)
    changed = [path for path in drift(workspace, patch) if path not in done]
    return [Finding(rule=DRIFT, path=path, message=message) for path in changed]


def _mismatches(run: Run, workspace: Workspace, patch: Patch) -> Iterator[Finding]:
    """What would be applied must be what the run has shown, and what its evidence is for."""
    if patch.hash != run.patch_hash:
        yield Finding(rule=CHANGED, message=msg("checks.patch_changed", run=run.id))
        return
    now = (workspace.start.commit, run.terms.test or "")
    if any(it.start and (it.start, it.command) != now for it in run.current_evidence):
        yield Finding(rule=UNPROVED, message=msg("result.finding_untested", run=run.id))


def content_findings(config: Config, project: Project, workspace: Workspace) -> Checked:
    from cody.guards.changeset import judge_changes
    from cody.guards.enclosing import enclosing_content_rules
    from cody.guards.layers import policy_of
    from cody.proof.content import judge_content

    changes = patch_changes(workspace, load_patch(workspace))
    mine, theirs = config.settings.check, project.settings.check
    off = [*mine.off, *(theirs.off if project.trusted else ())]
    rules = [*mine.rules, *theirs.rules, *enclosing_content_rules(config, project)]
    found = judge_content(changes, rules, off)
    for finding in judge_changes(config.folders, policy_of(config, project), project.root, changes):
        if (masked := mask(finding.message)) != finding.message:
            finding.message = masked
        found.append(finding)
    notes = [finding.describe() for finding in found if not finding.blocking]
    return Checked([finding for finding in found if finding.blocking], notes)
