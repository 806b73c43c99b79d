"""What a worker is told about cody's runs of the tests."""

from __future__ import annotations

from collections.abc import Sequence

from cody.store.records import Evidence, Run
from cody.workspace.ignoring import CACHES

NAMES_TOLD = 50
OUTPUT_TOLD = 3_000  # characters, from the end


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
    if comparison := evidence.comparison:
        parts.append(_listed("These fail now, and did not before your work", comparison.broken))
        parts.append(_listed("These failed before your work too", comparison.still_failing))
        if comparison.lost:
            parts.append(f"{comparison.lost} fewer tests ran than before your work.")
    left_out = [name for name in run.ignored if not name.endswith(CACHES)]
    heading = (
        "git ignores these, so they are not in your patch and were not there for the tests. "
        "If the work needs one, move it or change .gitignore"
    )
    return "\n\n".join(filter(None, [*parts, _listed(heading, left_out)]))


def _listed(heading: str, names: Sequence[str]) -> str:
    more = [f"and {len(names) - NAMES_TOLD} more"] if len(names) > NAMES_TOLD else []
    return "\n".join([f"{heading}:", *names[:NAMES_TOLD], *more]) if names else ""
