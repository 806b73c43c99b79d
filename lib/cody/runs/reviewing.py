"""Reads a reviewer's answer. One without a verdict is never an approval."""

from __future__ import annotations

import re

from cody.base.core.findings import Finding
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.base.store.evidence import Review
from cody.base.store.records import Run
from cody.workers.protocol import Answer

REVIEW_SHARE = 0.2  # of a run's budget
MOST_FINDINGS = 50
_REJECTION = re.compile(
    r"^\W*(verdict\W*)?do[ _]not[ _]apply\b|verdict\W*do[ _]not[ _]apply\b", re.I | re.M
)
_APPROVAL = re.compile(r"(^\W*|verdict\W*)apply\W*\Z", re.I | re.M)
_FINDING = re.compile(r"^[\W\d]*?([\w./-]+\.\w+):(\d{1,9})[\W\d]*(.+)", re.M)


def is_review_due(run: Run) -> bool:
    """Whether the run wants a review, and has a passing patch that has no verdict yet."""
    decided = {review.patch_hash for review in run.proof.reviews if review.passed is not None}
    return bool(
        run.terms.review and run.files and not run.refutations and run.patch_hash not in decided
    )


def review_of(run: Run, answer: Answer) -> Review:
    """The verdict may stand in its own field or in the text. A rejection in either counts."""
    passed = _verdict(answer)
    places = [(it.path, it.line, it.message) for it in answer.findings]
    places = places or [(it[1], int(it[2]), it[3]) for it in _FINDING.finditer(answer.summary)]
    findings = [
        Finding(rule="review", path=one_line(path, 300), line=line, message=one_line(text, 1_000))
        for path, line, text in places[:MOST_FINDINGS]
    ]
    text = answer.summary or ("" if passed is not None else msg("proof.no_verdict"))
    return Review(patch_hash=run.patch_hash or "", passed=passed, text=text, findings=findings)


def _verdict(answer: Answer) -> bool | None:
    if answer.verdict == "do_not_apply" or _REJECTION.search(answer.summary):
        return False
    approves = answer.verdict == "apply" or _APPROVAL.search(answer.summary)
    return True if approves and not answer.questions else None
