"""The verdict log: one line of JSON for each verdict."""

from __future__ import annotations

import os

from cody.core import clock
from cody.core.files import MB
from cody.core.logs import append_line, last_lines, rotate
from cody.core.text import one_line
from cody.messages import from_json, to_json
from cody.policy.cache import DAMAGED, known_logs
from cody.policy.findings import PASSED, Finding
from cody.policy.places import guard_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, TypedDict

    from cody.core.paths import Folders
    from cody.policy.model import Policy

    class Verdict(TypedDict):
        at: float  # seconds since the epoch
        verdict: str
        rule: str
        subject: str  # a path, or the command line
        reason: str
        surface: str  # claude, codex, grok, worker, changes or audit
        root: str


LOG_LIMIT = 32 * MB
TEXT_FIELDS = ("verdict", "rule", "subject", "reason", "surface", "root")


def default_log(folders: Folders) -> str:
    return os.path.join(guard_state(folders), "verdicts.jsonl")


def rotate_default_log(folders: Folders) -> None:
    """Rotate cody's own log. One that the user has placed is theirs to rotate."""
    rotate(default_log(folders), LOG_LIMIT)


def record(policy: Policy, surface: str, subject: str, findings: Sequence[Finding]) -> None:
    """Log each finding, or `passed` if there is none. A failed write changes no verdict."""
    import json

    from cody.core.secrets import mask, masked_json

    for finding in findings or [Finding(PASSED, "", "")]:
        verdict: Verdict = {
            "at": clock.now(),
            "verdict": finding.verdict,
            "rule": finding.rule,
            "subject": finding.path or one_line(mask(subject[:4000]), 200),
            "reason": mask(finding.message),
            "surface": surface,
            "root": policy["root"],
        }
        # With its place in the catalogue, the reason can be shown in any language.
        stored = masked_json(to_json(finding.message))
        row = {**verdict, "message": stored} if isinstance(stored, dict) else verdict
        append_line(policy["log"], json.dumps(row, ensure_ascii=False))


def read_verdicts(log: str) -> Iterator[Verdict]:
    """The recent verdicts of one log, newest first."""
    for row in last_lines(log):
        whole = isinstance(row, dict) and all(isinstance(row.get(key), str) for key in TEXT_FIELDS)
        if whole and isinstance(row.get("at"), int | float):
            yield _with_message(row)


def _with_message(row: Any) -> Any:
    try:
        message = from_json(row.pop("message"))
    except DAMAGED:
        return row
    return {**row, "reason": message} if message == row["reason"] else row


def recent_verdicts(folders: Folders, limit: int = 200) -> list[Verdict]:
    """The latest verdicts of all projects, newest first."""
    logs = {default_log(folders), *known_logs(folders)}
    rows = [row for log in logs for _, row in zip(range(limit), read_verdicts(log), strict=False)]
    return sorted(rows, key=lambda row: -row["at"])[:limit]
