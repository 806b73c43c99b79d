"""The proof by the project's own linters and type checkers. Only new findings count."""

from __future__ import annotations

from cody.base.store.evidence import Evidence
from cody.proof.expectations import expectation
from cody.proof.subject import Subject, reason
from cody.proof.trees import Tree
from cody.suites.printed import added_findings

FINDINGS_TOLD = 50


def prove_checks(subject: Subject) -> Evidence | None:
    """Each command is judged alone, so that an old failure of one hides nothing in the next."""
    if not subject.criteria.checks:
        return None
    evidence, texts = Evidence(kind="checks"), []
    for command in subject.criteria.checks:
        added = _added(subject, subject.patched, command)
        if added is None:
            evidence.reasons.append(reason("check-unclear", "read", [command]))
        elif added:
            evidence.reasons.append(reason("check-failed", "failing", [command]))
            texts.append("\n".join([f"$ {command}", *added[:FINDINGS_TOLD]]))
        elif _needs_new_settings(subject, command):
            settings = [it for it in subject.changes if it.path in subject.split.settings]
            evidence.expectations.append(expectation(command, "changed", settings))
            evidence.reasons.append(reason("changed-expectations", "read", [command]))
    return evidence.model_copy(update={"passed": not texts, "text": "\n\n".join(texts)})


def _needs_new_settings(subject: Subject, command: str) -> bool:
    """Whether the check has new findings by the start's settings."""
    split = subject.split
    tree = subject.tree_with(split.source | split.tests)
    return bool(split.settings and _added(subject, tree, command))


def _added(subject: Subject, tree: Tree, command: str) -> list[str] | None:
    """The findings that the tree has and the start has not. None if the output does not tell."""
    after = subject.runner.observe(tree, command)
    if after.exit_code == 0:
        return []
    before = subject.runner.observe(subject.start, command)
    if before.exit_code == 0 or (after.exit_code != before.exit_code and not after.findings):
        return after.findings or after.text.splitlines()[-FINDINGS_TOLD:]
    if not after.findings:
        return None
    renamed = {it.renamed_from: it.path for it in subject.changes if it.renamed_from}
    return added_findings(before.findings, after.findings, renamed)
