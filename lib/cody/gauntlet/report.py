"""What the gates found, and how they fail when what the tests wrote cannot be read."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import ParseError

from cody.base.core.files import MB, size_label
from cody.base.core.findings import Finding
from cody.base.core.secrets import mask
from cody.base.core.suites import SuiteResult
from cody.base.core.text import as_text, colourless, printable
from cody.base.messages import joined, localized, msg
from cody.suites.running import SuiteRun
from cody.workspace.git.entries import is_plain_file

REPORT_LIMIT = 200 * MB
SOURCE_LIMIT = 2 * MB
FINDINGS_SHOWN = 10
OUTPUT_LINES = 25
TEXT_KEPT = 12_000  # characters
_FRAME = re.compile(r"\s+(at |File )|Traceback|Node\.js v")
_ERRORS = [re.compile(sign) for sign in (r"^(FAILED|ERROR) \S", r"\bERROR\b|error:|^\S*Error\b")]

Status = Literal["pass", "fail", "skip"]
LABELS: dict[Status, str] = {"pass": "ok", "fail": "FAIL", "skip": "skip"}


class CannotJudge(Exception):
    """A gate has no evidence to go by, and so it fails."""

    def __init__(self, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.output = output


@dataclass(frozen=True)
class GateResult:
    gate: str
    status: Status
    summary: str
    findings: Sequence[Finding] = ()
    output: str = ""  # the last lines that a failing tool printed
    run: SuiteRun | None = None  # of the tests gate
    only_old_failures: bool = False  # the tests fail, but none that passed at the start

    def as_json(self) -> dict[str, Any]:
        findings = [{"path": f.path, "line": f.line, "message": f.message} for f in self.findings]
        fields = {"gate": self.gate, "status": self.status, "summary": self.summary}
        return {**fields, "findings": findings, "output": self.output}

    def details(self) -> Iterator[str]:
        for finding in self.findings[:FINDINGS_SHOWN]:
            yield joined("  ", [finding.place, finding.message])
        if len(self.findings) > FINDINGS_SHOWN:
            yield msg("gauntlet.more", n=len(self.findings) - FINDINGS_SHOWN)
        yield from (f"| {line}" for line in self.output.splitlines())


@dataclass(frozen=True)
class Report:
    scope: str  # what was judged, and why
    verdicts: Sequence[GateResult]
    notes: Sequence[str] = ()
    title: str = msg("gauntlet.title")

    @property
    def ok(self) -> bool:
        return all(verdict.status != "fail" for verdict in self.verdicts)

    @property
    def only_old_failures(self) -> bool:
        """Whether it fails for tests alone that failed at the start too."""
        failed = [verdict for verdict in self.verdicts if verdict.status == "fail"]
        return bool(failed) and all(verdict.only_old_failures for verdict in failed)

    @property
    def run(self) -> SuiteRun | None:
        return next((verdict.run for verdict in self.verdicts if verdict.run), None)

    @property
    def result(self) -> SuiteResult | None:
        return self.run.result if self.run else None

    @property
    def tests_passed(self) -> bool | None:
        return next((v.status == "pass" for v in self.verdicts if v.gate == "tests"), None)

    def text(self, language: str = "en") -> str:
        return printable(mask(localized(self._lines(), language)))

    def message(self) -> str:
        """The text, still localizable unless it had to be cleaned or cut to its end."""
        lines, text = self._lines(), self.text()[-TEXT_KEPT:]
        return lines if lines == text else text

    def _lines(self) -> str:
        outcome = msg("gauntlet.passed") if self.ok else msg("gauntlet.failed")
        lines = [joined("", [self.title, " ", outcome, ": ", self.scope])]
        for it in self.verdicts:
            lines.append(joined("", [f"  {LABELS[it.status]:<5} {it.gate:<11} ", it.summary]))
            lines += (joined("", [" " * 8, line]) for line in it.details())
        lines += (joined("", ["  note  ", note]) for note in self.notes)
        return joined("\n", lines)

    def as_json(self) -> dict[str, Any]:
        gates = [verdict.as_json() for verdict in self.verdicts]
        return {"ok": self.ok, "scope": self.scope, "gates": gates, "notes": list(self.notes)}


def status(passed: bool) -> Status:
    return "pass" if passed else "fail"


def last_lines(output: str, most: int = OUTPUT_LINES) -> str:
    lines = [line.rstrip()[:200] for line in colourless(output).splitlines() if line.strip()]
    return "\n".join(lines[-most:])


def last_error(output: str) -> str:
    """The one line that says most about why a tool gave up, without its traceback."""
    lines = [line for line in last_lines(output, 200).split("\n") if not _FRAME.match(line)]
    telling = (line for sign in _ERRORS for line in reversed(lines) if sign.search(line))
    return next(telling, lines[-1] if lines else "")


def read_plain(folder: Path, name: str, limit: int = REPORT_LIMIT) -> str:
    if not is_plain_file(folder, name):
        raise CannotJudge(msg("gauntlet.not_a_file", name=name))
    with open(folder / name, "rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise CannotJudge(msg("gauntlet.too_large", name=name, limit=size_label(limit)))
        return as_text(file.read(limit))


def relative(name: str, root: Path) -> str:
    """A path as a report spells it, from `root` and with forward slashes."""
    path = Path(os.path.normpath(root / name.replace("\\", "/")))
    for base in (root, root.resolve()):
        if path.is_relative_to(base):
            return path.relative_to(base).as_posix()
    return path.as_posix()


@contextlib.contextmanager
def parsing(what: str) -> Iterator[None]:
    """Whatever is wrong with a report, the gate fails and says so."""
    try:
        yield
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        ParseError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise CannotJudge(msg("gauntlet.damaged", what=what, error=error)) from None
