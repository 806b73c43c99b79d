"""What a worker is told about cody's runs of the tests."""

from __future__ import annotations

from collections.abc import Sequence

from cody.store.evidence import Evidence
from cody.store.records import Run
from cody.workspace.ignoring import CACHES

NAMES_TOLD = 50
OUTPUT_TOLD = 3_000  # characters, from the end
_HEADINGS = {
    "broken": "These fail now, and did not before your work",
    "old-failures": "These failed before your work too",
    "vanished": "These ran before your work, and no longer do",
    "flaky": "These are flaky, so leave them aside",
}


def failing_at_start(run: Run) -> str:
    baseline = run.baseline
    if not baseline or baseline.result.ok:
        return ""
    said = _listed("Before your work, these tests fail", baseline.result.failed)
    said = said or f"Before your work, the test command fails:\n{baseline.text[-OUTPUT_TOLD:]}"
    if run.accept_old_failures:
        said += "\nThe user accepts these failures. Mend only those that the task is about."
    return said


def failure(run: Run, evidence: Evidence) -> str:
    """The output of a failed check, with what the patch broke and what was left out of it."""
    parts = [evidence.text]
    for reason in evidence.reasons:
        if reason.code in _HEADINGS:
            parts.append(_listed(_HEADINGS[reason.code], reason.names))
        elif reason.verdict == "failing":
            parts.append(reason.message)
    left_out = [name for name in run.ignored if not name.endswith(CACHES)]
    heading = (
        "git ignores these, so they are not in your patch and were not there for the tests. "
        "If the work needs one, move it or change .gitignore"
    )
    return "\n\n".join(filter(None, [*parts, _listed(heading, left_out)]))


def _listed(heading: str, names: Sequence[str]) -> str:
    more = [f"and {len(names) - NAMES_TOLD} more"] if len(names) > NAMES_TOLD else []
    return "\n".join([f"{heading}:", *names[:NAMES_TOLD], *more]) if names else ""
