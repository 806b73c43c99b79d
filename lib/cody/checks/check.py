"""All that stands between a patch and the user's files: the run's state, content and drift."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from cody.config.project import Project
from cody.config.user import Config
from cody.config.work import REVIEWED_TIERS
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


def needs_review(run: Run) -> bool:
    return run.tier in REVIEWED_TIERS


def closed(run: Run) -> Checked | None:
    """For a run that has no patch to judge at this moment."""
    if run.status not in ("running", "applied", "discarded"):
        return None
    return Checked([Finding(rule=CLOSED, message=f"the run is {run.status}")])


def check(
    config: Config, project: Project, run: Run, workspace: Workspace, *, reviewed: bool
) -> Checked:
    checked = content_findings(config, project, workspace)
    checked.findings[:0] = _state_findings(run)
    if needs_review(run) and not reviewed:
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


def _state_findings(run: Run) -> Iterator[Finding]:
    if run.status == "waiting":
        yield Finding(rule="waiting", message="the worker is waiting for answers")
    elif not run.finished:
        state = (
            run.status if run.status in ("failed", "stopped", "orphan", "expired") else "stopped"
        )
        yield Finding(rule=state, message=f"the worker did not finish. {run.reason}".strip())
    if run.unread_rules:
        message = f"the worker did not read {', '.join(run.unread_rules)}"
        yield Finding(rule="rules-unread", message=message)
    if run.tests_passed is False:
        yield Finding(rule="tests-failed", message="the tests failed on this patch")
    elif run.gauntlet_passed is False:
        yield Finding(rule="gauntlet-failed", message="the gauntlet failed on this patch")
    elif run.finished and _untested(run):
        message = f"the checks have not run on this patch; `cody rebase {run.id}` runs them"
        yield Finding(rule="tests-missing", message=message)


def _untested(run: Run) -> bool:
    if run.test_command and run.tests_passed is None:
        return True
    return run.gauntlet is not None and run.gauntlet_passed is None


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
