"""What a guard, a gate or the check found. Hooks import this, so it is a plain class."""

from __future__ import annotations

from cody.base.messages import joined

PASSED = "passed"
BLOCKED = "blocked"
WITNESSED = "witnessed"
ADVISED = "advised"  # shown, and no obstacle
SKIPPED = "skipped"
UNATTRIBUTED = "unattributed"
VERDICTS = (PASSED, BLOCKED, WITNESSED, ADVISED, SKIPPED, UNATTRIBUTED)
ASKED = "asked"  # no verdict: a host that can ask makes it `advised`, any other `blocked`


class Finding:
    def __init__(
        self,
        verdict: str = BLOCKED,
        rule: str = "",
        message: str = "",
        path: str = "",
        line: int | None = None,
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

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def describe(self) -> str:
        """The line in a run's result."""
        return joined(" ", [f"[{self.rule}]", self.place and f"{self.place}:", self.message])

    def as_json(self) -> dict[str, object]:
        path = self.path or None
        return {"rule": self.rule, "message": self.message, "path": path, "line": self.line}

    def __str__(self) -> str:
        """The line that a guard prints."""
        return joined(" ", [self.place and f"{self.place}:", self.message, f"[{self.rule}]"])

    def __repr__(self) -> str:
        return f"<Finding {self.verdict}: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and vars(self) == vars(other)


def binding(finding: Finding, binds: bool = True) -> Finding:
    """Mark a finding as one that a witness cannot lift."""
    finding.binding |= binds
    return finding


def distinct(findings: list[Finding]) -> list[Finding]:
    """Drop repeats. Of two findings that are alike, the one that a witness cannot lift stays."""
    kept: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        first = kept.setdefault((finding.verdict, str(finding)), finding)
        first.binding |= finding.binding
    return list(kept.values())
