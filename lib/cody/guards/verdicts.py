"""The verdict log, and the commands that have succeeded in a session."""

from __future__ import annotations

import os

from cody.base.core import clock, fastjson
from cody.base.core.files import MB
from cody.base.core.findings import PASSED, Finding
from cody.base.core.logs import append_line, last_lines, rotate
from cody.base.core.text import one_line
from cody.base.messages import from_json, to_json
from cody.guards.cache import DAMAGED, known_logs
from cody.guards.places import guard_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, TypedDict

    from cody.base.core.paths import Folders
    from cody.guards.model import Policy

    class Verdict(TypedDict):
        at: float  # seconds since the epoch
        verdict: str
        rule: str
        subject: str  # a path, or the command line
        reason: str
        surface: str  # claude, codex, grok, worker, changes or audit
        root: str

    from cody.guards.calls import Call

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

    from cody.base.core.secrets import mask, masked_json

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


def needs_history(policy: Policy) -> bool:
    entries = (entry for layer in policy["layers"] for entry in layer["disciplines"])
    return any(entry["kind"] == "prerequisite" for entry in entries)


def note_success(file: str, call: Call, response: Any) -> None:
    """Record a line's commands, unless it hides their exit code as `pytest | tail` does."""
    from cody.base.core.secrets import mask
    from cody.guards.commands import command_texts
    from cody.guards.shell import split_line

    unfinished = isinstance(response, dict) and any(
        response.get(key) for key in ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
    )
    line = split_line(call.command or "", powershell=call.powershell)
    if line.all_must_succeed and not unfinished:
        ran = (command for command in line.commands if command.sure)
        texts = [mask(text[:1000]) for each in ran for text in command_texts(each)]
        append_line(file, fastjson.dumps(texts))


def succeeded(file: str) -> list[str]:
    return [text for texts in last_lines(file) for text in texts]
