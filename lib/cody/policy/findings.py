"""The verdicts that a guard can give a finding."""

from __future__ import annotations

from cody.core.findings import ADVISED as ADVISED
from cody.core.findings import BLOCKED as BLOCKED
from cody.core.findings import Finding as Finding

PASSED = "passed"
WITNESSED = "witnessed"
SKIPPED = "skipped"
UNATTRIBUTED = "unattributed"
VERDICTS = (PASSED, BLOCKED, WITNESSED, ADVISED, SKIPPED, UNATTRIBUTED)
ASKED = "asked"  # no verdict: a host that can ask makes it `advised`, any other `blocked`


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
