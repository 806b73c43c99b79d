"""What a guard found."""

from __future__ import annotations

PASSED = "passed"
BLOCKED = "blocked"
WITNESSED = "witnessed"
ADVISED = "advised"
SKIPPED = "skipped"
UNATTRIBUTED = "unattributed"
VERDICTS = (PASSED, BLOCKED, WITNESSED, ADVISED, SKIPPED, UNATTRIBUTED)
ASKED = "asked"  # no verdict: a host that can ask makes it `advised`, any other `blocked`


class Finding:
    def __init__(
        self, verdict: str, rule: str, message: str, path: str = "", line: int | None = None
    ) -> None:
        self.verdict = verdict
        self.rule = rule
        self.message = message
        self.path = path
        self.line = line
        self.binding = False  # a witness does not lift it

    @property
    def blocking(self) -> bool:
        return self.verdict == BLOCKED

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}{': ' if place else ''}{self.message} [{self.rule}]"


def binding(finding: Finding, binds: bool = True) -> Finding:
    finding.binding |= binds
    return finding


def distinct(findings: list[Finding]) -> list[Finding]:
    """Without repeats. Of two alike, the one that a witness cannot lift stays."""
    kept: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        first = kept.setdefault((finding.verdict, str(finding)), finding)
        first.binding |= finding.binding
    return list(kept.values())
