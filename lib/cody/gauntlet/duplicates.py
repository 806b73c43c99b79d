"""The duplicate gate. It sees source only, so that nobody deletes a test to pass."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from cody.core.text import count
from cody.gauntlet.context import GateContext
from cody.gauntlet.reading import SOURCE_LIMIT, is_plain_file, parsing, read_plain, relative
from cody.gauntlet.report import CannotJudge, Finding, Verdict, status
from cody.gauntlet.scope import Scope

REPORT = "jscpd-report.json"
_CODE_LINE = re.compile(r"^[ \t]*(?=.*[=({:])\w[^'\"#\n]*$", re.MULTILINE)


class Span(NamedTuple):
    path: str
    first: int
    last: int


def judge_duplicates(context: GateContext, scope: Scope) -> Verdict:
    scanned, clones = _scan(context, scope)
    if not scanned:
        return _nothing_scanned(context, scope)
    # The newer side of a clone is the one to mend, so it comes first.
    pairs = [sorted(pair, key=lambda span: not scope.is_new(*span)) for pair in clones]
    findings = [
        Finding(
            new.path,
            new.first,
            f"{new.last - new.first + 1} lines are the same as {old.path}:{old.first}",
        )
        for new, old in sorted(pairs)
        if scope.is_new(*new)
    ]
    found = f"{len(findings):,}" if findings else "none"
    summary = f"{found}{'' if scope.everything else ' new'} in {count(len(scope.sources), 'file')}"
    return Verdict("duplicates", status(not findings), summary, findings)


def _nothing_scanned(context: GateContext, scope: Scope) -> Verdict:
    """jscpd does not count a file that is too short to hold a duplicate."""
    settings = context.settings
    for path in scope.sources:
        # Only lines that look like code count: a comment or a string is one token to jscpd.
        lines = _CODE_LINE.findall(read_plain(context.root, path, SOURCE_LIMIT))
        tokens = len(re.findall(r"\w+|\S", " ".join(lines)))
        if len(lines) > settings.duplicate_lines and tokens > 2 * settings.duplicate_tokens:
            raise CannotJudge(f"jscpd read no source file, not even {path}")
    return Verdict("duplicates", "pass", "every file is too short to hold one")


def _scan(context: GateContext, scope: Scope) -> tuple[int, list[list[Span]]]:
    folder = context.new_folder("duplicates")
    # A config of cody's own keeps the project's `.jscpd.json` from loosening the gate.
    config = {
        "path": [str(context.root / path) for path in scope.sources],
        "minLines": context.settings.duplicate_lines,
        "minTokens": context.settings.duplicate_tokens,
    }
    (folder / "jscpd.json").write_text(json.dumps(config), encoding="utf-8")
    options = ["--config", str(folder / "jscpd.json"), "--output", str(folder), "--absolute"]
    options += ["--reporters", "json", "--no-gitignore", "--max-size", str(SOURCE_LIMIT)]
    finished = context.run([context.tool("jscpd"), *options])
    if not is_plain_file(folder, REPORT):
        raise CannotJudge("jscpd wrote no report", finished.output)
    with parsing("jscpd's report"):
        report = json.loads(read_plain(folder, REPORT))
        clones = [
            [_span(clone[side], context.root) for side in ("firstFile", "secondFile")]
            for clone in report["duplicates"]
        ]
        scanned = int(report["statistics"]["total"]["sources"])
    if stray := {span.path for pair in clones for span in pair} - {*scope.sources}:
        raise CannotJudge(f"jscpd's report names {min(stray)}, which is no source file")
    return scanned, clones


def _span(side: dict[str, Any], root: Path) -> Span:
    # Code inside a Vue or Svelte file is named `file:language`; Windows may add its long prefix.
    name = re.sub(r"^\\\\\?\\|:\w+$", "", side["name"])
    return Span(relative(name, root), int(side["start"]), int(side["end"]))
