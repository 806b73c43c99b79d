"""The proof that the tests ran the changed lines. It needs no test run of its own."""

from __future__ import annotations

from collections.abc import Sequence

from cody.base.store.evidence import Evidence
from cody.gauntlet.functions import is_code
from cody.proof.subject import Subject, from_top, reason
from cody.suites.executed import can_measure


def prove_coverage(subject: Subject) -> Evidence | None:
    if not subject.criteria.test_line or subject.only_for_faults:
        return None
    measured = subject.observe_tests(subject.patched).unexecuted
    place = subject.criteria.place
    unexecuted = {from_top(place, path): lines for path, lines in measured.items() if lines}
    unmeasured = [file.path for file in subject.watched if file.path not in measured]
    unmeasured += _in_other_languages(subject)
    reasons = []
    if unexecuted:
        places = [f"{path}:{line_ranges(lines)}" for path, lines in unexecuted.items()]
        reasons.append(reason("unexecuted", "read", places))
    if unmeasured:
        reasons.append(reason("unmeasured", None, unmeasured))
    is_measured = bool(measured) or not unmeasured
    return Evidence(
        kind="coverage", reasons=reasons, unexecuted=unexecuted if is_measured else None
    )


def _in_other_languages(subject: Subject) -> list[str]:
    source = (it for it in subject.own_source if it.added_lines())
    return [it.path for it in source if is_code(it.path) and not can_measure(it.path)]


def line_ranges(lines: Sequence[int]) -> str:
    """`[3, 4, 5, 9]` as `3-5,9`."""
    starts = [line for line in lines if line - 1 not in lines]
    ends = [line for line in lines if line + 1 not in lines]
    pairs = zip(starts, ends, strict=True)
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in pairs)
