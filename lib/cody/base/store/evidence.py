"""What cody has observed of a patch, and the base of every stored record."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from cody.base.core.findings import Finding
from cody.base.core.secrets import masked_json
from cody.base.core.suites import Comparison, Expectation, SuiteResult
from cody.base.messages import from_json, to_json

# Text that keeps its place in the message catalogue when it is stored.
StoredText = Annotated[
    str,
    PlainValidator(from_json),
    PlainSerializer(lambda text: masked_json(to_json(text)), when_used="json"),
]
Verdict = Literal["proven", "holds", "read", "failing"]


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


def _read_finding(stored: Finding | dict[str, Any]) -> Finding:
    if isinstance(stored, Finding):
        return stored
    message, path = from_json(stored["message"]), stored.get("path") or ""
    return Finding(rule=stored["rule"], message=message, path=path, line=stored.get("line"))


def _write_finding(finding: Finding) -> object:
    return masked_json({**finding.as_json(), "message": to_json(finding.message)})


StoredFinding = Annotated[Finding, PlainValidator(_read_finding), PlainSerializer(_write_finding)]


class Reason(Record):
    """One line of a verdict. Without a `verdict` of its own it only informs."""

    code: str
    verdict: Verdict | None
    message: StoredText
    names: list[str] = []  # the tests, gates, commands or files that it is about


class Evidence(Record):
    """What one kind of proof showed for one start, patch and command."""

    kind: str
    passed: bool = True
    reasons: list[Reason] = []
    text: StoredText = ""  # the end of the output
    patch_hash: str = ""
    start: str = ""  # the commit in cody's record; format 1 has neither this nor the command
    command: str = ""
    suite: str = ""  # its folder, if it is one of several
    only_old_failures: bool = False  # it failed, for tests alone that failed on the start too
    comparison: Comparison | None = None  # with the tests on the start alone
    notice_change: bool | None = None  # the patch's own tests fail on the old source
    proven_by: list[str] = []
    expectations: list[Expectation] = []
    unexecuted: dict[str, list[int]] | None = None


class Review(Record):
    """A reviewer's answer for one patch. `passed` is None if it came to no verdict."""

    patch_hash: str
    passed: bool | None
    text: StoredText
    findings: list[StoredFinding] = []


class Baseline(Record):
    """What the tests did on a start, without any patch. The names of passes are not kept here."""

    start: str
    command: str
    result: SuiteResult
    text: StoredText


def standing_review(reviews: Sequence[Review], patch_hash: str | None) -> Review | None:
    """The review that decides.

    No approval outweighs a rejection of the same patch. A rejection also stands for later
    patches, until one of them gets a verdict.
    """

    def last(patch: str | None, passed: bool | None) -> Review | None:
        fitting = (it for it in reversed(reviews) if (it.patch_hash, it.passed) == (patch, passed))
        return next(fitting, None)

    decided = [review.patch_hash for review in reviews if review.passed is not None]
    earlier_rejection = last(decided[-1], False) if decided else None
    own = last(patch_hash, False) or last(patch_hash, True)
    return own or earlier_rejection or last(patch_hash, None)
