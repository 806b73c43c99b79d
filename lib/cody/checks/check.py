"""All that stands between a patch and the user's files: the run's state, content and drift."""

from __future__ import annotations

from dataclasses import dataclass, field

from cody.checks.stored import stored_findings
from cody.config.project import Project
from cody.config.user import Config
from cody.core.secrets import mask
from cody.store.records import Finding, Run
from cody.workspace.apply import drift, unsafe_paths
from cody.workspace.copy import Workspace
from cody.workspace.git import current_head
from cody.workspace.patch import load_patch, patch_changes

DRIFT = "drift-file"
REVIEW = "review-missing"
CLOSED = "not-applicable"
UNSAFE = "unsafe-path"
NEVER_FORCED = (DRIFT, REVIEW, CLOSED, UNSAFE)


@dataclass
class Checked:
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # shown, and no obstacle

    def as_json(self) -> dict[str, object]:
        findings = [finding.model_dump() for finding in self.findings]
        return {"ok": not findings, "findings": findings, "notes": self.notes}


def check(
    config: Config, project: Project, run: Run, workspace: Workspace, *, reviewed: bool
) -> Checked:
    checked = content_findings(config, project, workspace)
    checked.findings[:0] = stored_findings(run)
    if run.needs_review and not reviewed:
        message = f"a patch of tier {run.tier} is for a person to read first; then pass --reviewed"
        checked.findings.append(Finding(rule=REVIEW, message=message))
    patch = load_patch(workspace)
    for path in unsafe_paths(workspace, patch):
        message = "leads out of the repository, or into .git"
        checked.findings.append(Finding(rule=UNSAFE, path=path, message=message))
    for path in drift(workspace, patch):
        message = f"has changed since the copy; merge with `cody rebase {run.id}`"
        checked.findings.append(Finding(rule=DRIFT, path=path, message=message))
    if current_head(workspace.root) != workspace.head:
        checked.notes.append("HEAD has moved since the copy was made.")
    return checked


def content_findings(config: Config, project: Project, workspace: Workspace) -> Checked:
    from cody.checks.content import judge_content
    from cody.policy.changeset import judge_changes
    from cody.policy.layers import policy_of

    changes = patch_changes(workspace, load_patch(workspace))
    mine, theirs = config.settings.check, project.settings.check
    off = [*mine.off, *(theirs.off if project.trusted else ())]
    checked = Checked(judge_content(changes, [*mine.rules, *theirs.rules], off))
    for verdict in judge_changes(config.folders, policy_of(config, project), project.root, changes):
        finding = Finding(
            rule=verdict.rule, path=verdict.path, line=verdict.line, message=mask(verdict.message)
        )
        if verdict.blocking:
            checked.findings.append(finding)
        else:
            checked.notes.append(finding.describe())
    return checked
