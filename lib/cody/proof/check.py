"""All that stands between a patch and the user's files: the run's state, content and drift."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cody.base.config.project import Project, load_project
from cody.base.config.user import Config
from cody.base.core.findings import Finding
from cody.base.core.secrets import mask
from cody.base.core.text import shell_word
from cody.base.messages import msg
from cody.base.store.records import Run
from cody.proof.subject import changes_from, from_top, seen_from
from cody.proof.verdict import (
    PARENT_UNAPPLIED,
    UNPROVED,
    stored_findings,
    unproved_judge,
    without_accepted,
)
from cody.workspace.apply.writing import drift, unsafe_paths
from cody.workspace.copy.create import Workspace
from cody.workspace.git.calls import current_head, tip_if_elsewhere
from cody.workspace.git.changes import FileChange
from cody.workspace.git.remotes import is_ancestor
from cody.workspace.patch.frozen import Patch, load_patch, patch_changes

DRIFT = "drift-file"
REVIEW = "review-missing"
CLOSED = "not-applicable"
UNSAFE = "unsafe-path"
CHANGED = "patch-changed"
OTHER_BRANCH = "other-branch"
NEVER_FORCED = (DRIFT, REVIEW, CLOSED, UNSAFE, CHANGED, PARENT_UNAPPLIED, OTHER_BRANCH)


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
    checked.findings += _on_other_branch(run, workspace) or _unlike_start(run, workspace, patch)
    if current_head(workspace.root) != workspace.head:
        checked.notes.append(msg("checks.head_moved"))
    return checked


def accepts_old_failures(config: Config, project: Project) -> bool:
    """By the project's setting if it has one and is trusted, else by the user's."""
    theirs = project.settings.check
    is_theirs = project.trusted and "old_failures" in theirs.model_fields_set
    return (theirs if is_theirs else config.settings.check).old_failures == "accept"


def _on_other_branch(run: Run, workspace: Workspace) -> list[Finding]:
    """A queued task belongs on its branch, and on one that the user has since begun from it."""
    root, branch = workspace.root, run.terms.added_on
    if not tip_if_elsewhere(root, branch):
        return []
    if not workspace.branch and workspace.head and is_ancestor(root, workspace.head, "HEAD"):
        return []
    message = msg("checks.other_branch", branch=shell_word(branch), run=run.id)
    return [Finding(rule=OTHER_BRANCH, message=message)]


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
    stamped = [it for it in run.current_evidence if it.start]
    has_suites = any(it.suite for it in stamped)  # a new command for the run voids their evidence
    is_same = has_suites or all(it.command == (run.terms.test or "") for it in stamped)
    if not is_same or any(it.start != workspace.start.commit for it in stamped):
        yield Finding(rule=UNPROVED, message=msg("result.finding_untested", run=run.id))


def content_findings(config: Config, project: Project, workspace: Workspace) -> Checked:
    from cody.guards.changeset import judge_changes
    from cody.guards.layers import policy_of

    changes = patch_changes(workspace, load_patch(workspace))
    found = _by_content_rules(config, project, workspace, changes)
    found += judge_changes(config.folders, policy_of(config, project), workspace.root, changes)
    for finding in found:
        finding.path = finding.path and from_top(workspace.place, finding.path)
        if (masked := mask(finding.message)) != finding.message:
            finding.message = masked
    notes = [finding.describe() for finding in found if not finding.blocking]
    return Checked([finding for finding in found if finding.blocking], notes)


def _by_content_rules(
    config: Config, project: Project, workspace: Workspace, changes: Sequence[FileChange]
) -> list[Finding]:
    """With paths from the project. Outside it, the rules of the repository's top count."""
    from cody.guards.enclosing import enclosing_content_rules
    from cody.proof.content import judge_content

    mine, theirs, place = config.settings.check, project.settings.check, workspace.place
    off = [*mine.off, *(theirs.off if project.trusted else ())]
    rules = [*mine.rules, *theirs.rules, *enclosing_content_rules(config, project)]
    outside = [it for it in changes if place and not it.path.startswith(f"{place}/")]
    inside = changes_from(place, (it for it in changes if it not in outside))
    found = judge_content(inside, rules, off)
    if outside:
        above = load_project(workspace.root, config.folders).settings.check
        for finding in judge_content(outside, [*mine.rules, *above.rules], mine.off):
            finding.path = seen_from(place, finding.path)
            found.append(finding)
    return found
