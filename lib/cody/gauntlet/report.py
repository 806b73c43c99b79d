"""What the gates found, for people, agents and programs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from cody.core.secrets import mask
from cody.core.text import printable

FINDINGS_SHOWN = 10
OUTPUT_LINES = 25
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

Status = Literal["pass", "fail", "skip"]
LABELS: dict[Status, str] = {"pass": "ok", "fail": "FAIL", "skip": "skip"}


class CannotJudge(Exception):
    """A gate has no evidence to go by, and so it fails."""

    def __init__(self, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.output = output


@dataclass(frozen=True)
class Finding:
    path: str
    line: int
    message: str


@dataclass(frozen=True)
class Verdict:
    gate: str
    status: Status
    summary: str
    findings: Sequence[Finding] = ()
    output: str = ""  # the last lines that a failing tool printed

    def details(self) -> Iterator[str]:
        for finding in self.findings[:FINDINGS_SHOWN]:
            yield f"{finding.path}:{finding.line}  {finding.message}"
        if len(self.findings) > FINDINGS_SHOWN:
            yield f"and {len(self.findings) - FINDINGS_SHOWN:,} more; --json lists them all"
        yield from (f"| {line}" for line in self.output.splitlines())


@dataclass(frozen=True)
class Report:
    scope: str  # what was judged, and why
    verdicts: Sequence[Verdict]
    notes: Sequence[str] = ()
    title: str = "Gauntlet"

    @property
    def ok(self) -> bool:
        return all(verdict.status != "fail" for verdict in self.verdicts)

    @property
    def tests_passed(self) -> bool | None:
        return next((v.status == "pass" for v in self.verdicts if v.gate == "tests"), None)

    def text(self) -> str:
        lines = [f"{self.title} {'passed' if self.ok else 'failed'}: {self.scope}"]
        for verdict in self.verdicts:
            lines.append(f"  {LABELS[verdict.status]:<5} {verdict.gate:<11} {verdict.summary}")
            lines += (f"        {line}" for line in verdict.details())
        lines += (f"  note  {note}" for note in self.notes)
        return printable(mask("\n".join(lines)))

    def as_json(self) -> dict[str, Any]:
        gates = [{**asdict(v), "findings": list(map(asdict, v.findings))} for v in self.verdicts]
        return {"ok": self.ok, "scope": self.scope, "gates": gates, "notes": list(self.notes)}


def status(passed: bool) -> Status:
    return "pass" if passed else "fail"


def colourless(output: str) -> str:
    return _COLOUR.sub("", output)


def last_lines(output: str) -> str:
    lines = [line.rstrip()[:200] for line in colourless(output).splitlines() if line.strip()]
    return "\n".join(lines[-OUTPUT_LINES:])
