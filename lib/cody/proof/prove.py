"""Runs every proof on a patch. A run and a landing both come through here."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from cody.base.core.text import as_text
from cody.base.store.evidence import Evidence
from cody.gauntlet.functions import is_code
from cody.proof.checks import prove_checks
from cody.proof.coverage import prove_coverage
from cody.proof.gauntlet import prove_gauntlet
from cody.proof.subject import Subject, reason
from cody.proof.tests import prove_tests
from cody.workspace.git.changes import FileChange

Proof = Callable[[Subject], Evidence | None]  # None if it has nothing to say
_TEST_RUNNER = re.compile(
    r"""\b_?pytest\b|\bunittest\b|PYTEST_|CODY_|__cody|NODE_TEST_|JEST_|VITEST"""
    r"""|["'](node:test|vitest|@jest/\w+)["']|\btesting\.Testing\(|cfg!\(test\)"""
)


def prove_judge(subject: Subject) -> Evidence:
    """Say what the split into judge and source shows by itself."""
    split, reasons = subject.split, []
    if not (subject.criteria.test_line or subject.criteria.suites):
        reasons.append(reason("no-tests", "read"))
    source = (change for change in subject.changes if change.path in split.source)
    if aware := [change.path for change in source if _learns_of_the_runner(change)]:
        reasons.append(reason("names-runner", "read", aware))
    if split.settings and subject.criteria.commands:
        reasons.append(reason("settings-changed", None, sorted(split.settings)))
    return Evidence(kind="judge", reasons=reasons)


def _learns_of_the_runner(change: FileChange) -> bool:
    """Source runs inside the test runner's process, where it could tamper with the report."""
    code = (line for _, line in change.added_lines() if not line.lstrip().startswith(("#", "//")))
    is_new = any(map(_TEST_RUNNER.search, code)) and not _TEST_RUNNER.search(as_text(change.before))
    return is_new and is_code(change.path)  # last, since it loads a parser for each language


# The gauntlet comes before the tests, which then read its run.
PROOFS: Sequence[Proof] = (prove_judge, prove_gauntlet, prove_tests, prove_coverage, prove_checks)


def prove(subject: Subject, proofs: Sequence[Proof] = PROOFS) -> list[Evidence]:
    """Each piece of evidence names the start, the patch and the command that it is for."""
    stamp = {
        "start": subject.runner.workspace.start.commit,
        "patch_hash": subject.patch.hash,
        "command": subject.criteria.test_command or "",
        "suite": subject.criteria.suite,
    }
    if subject.criteria.suite:
        proofs = (prove_tests, prove_coverage)
    found = [evidence for proof in proofs if (evidence := proof(subject))]
    for evidence in found:  # a proof may state its failure in either way
        evidence.passed = evidence.passed and not _has_failing_reason(evidence)
    if not any(map(_has_failing_reason, found)):
        for evidence in (it for it in found if not it.passed):
            evidence.reasons.append(reason("proof-failed", "failing", [evidence.kind]))
    return [evidence.model_copy(update=stamp) for evidence in found]


def _has_failing_reason(evidence: Evidence) -> bool:
    return any(it.verdict == "failing" for it in evidence.reasons)
