"""The duplicate gate. It sees source only, so that nobody deletes a test to pass."""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cody.base.core.findings import Finding
from cody.base.messages import msg
from cody.gauntlet.context import GateContext
from cody.gauntlet.report import (
    SOURCE_LIMIT,
    CannotJudge,
    GateResult,
    parsing,
    read_plain,
    relative,
    status,
)
from cody.gauntlet.scope import Scope
from cody.workspace.git.entries import is_plain_file

_NAMES = r"(?:\{[^{}]{0,5000}\}|\([^()]{0,5000}\))"  # a list of them may take several lines
_IMPORT = re.compile(
    rf"""^[ \t]*(?:
        (?:from\ \S+\ )?import\ [^{{(\n]*{_NAMES}?  # Python, JavaScript, Go, Java
        |export\ (?:type\ )?(?:{_NAMES}|\*[\w ]*)\ from\b
        |(?:const|let|var)\ (?:{_NAMES}|[\w$]+)\ *=\ *require\(
        |(?:pub\ )?use\ [\w:\\]+{_NAMES}?  # Rust, PHP
        |\#include\b|using\ [\w.]+;|package\ [\w.]+;?$|require(?:_relative)?\ ['"]
    ).*""",
    re.MULTILINE | re.VERBOSE,
)
REPORT = "jscpd-report.json"
_CODE_LINE = re.compile(r"^[ \t]*(?=.*[=({:])\w[^'\"#\n]*$", re.MULTILINE)


class Span(NamedTuple):
    path: str
    first: int
    last: int


def judge_duplicates(context: GateContext, scope: Scope) -> GateResult:
    scanned, clones = _scan(context, scope)
    if not scanned:
        return _nothing_scanned(context, scope)
    # The newer side of a clone is the one to mend, so it comes first.
    pairs = sorted(
        sorted(pair, key=lambda span: not scope.is_new(*span))
        for pair in filter(None, (_code_of(pair, context) for pair in clones))
    )
    findings = [_finding(new, old) for new, old in pairs if scope.is_new(*new)]
    found = f"{len(findings):,}" if findings else msg("gauntlet.none")
    summary = (
        msg("gauntlet.duplicates", found=found, n=len(scope.sources))
        if scope.everything
        else msg("gauntlet.new_duplicates", found=found, n=len(scope.sources))
    )
    return GateResult("duplicates", status(not findings), summary, findings)


def _finding(new: Span, old: Span) -> Finding:
    message = msg("gauntlet.same_lines", n=new.last - new.first + 1, path=old.path, line=old.first)
    return Finding(rule="duplicates", message=message, path=new.path, line=new.first)


def _code_of(pair: list[Span], context: GateContext) -> list[Span] | None:
    """The clone from its first line of code, or None if too little of it is code."""
    span, settings = pair[0], context.settings
    text = read_plain(context.root, span.path, SOURCE_LIMIT)
    code = code_lines(span.path, text)[span.first - 1 : span.last]
    if code == text.split("\n")[span.first - 1 : span.last]:
        return pair
    kept = [at for at, line in enumerate(code) if line.strip()]
    if len(kept) < settings.duplicate_lines or _tokens(code) < settings.duplicate_tokens:
        return None
    return [side._replace(first=min(side.first + kept[0], side.last)) for side in pair]


def _tokens(lines: list[str]) -> int:
    return len(re.findall(r"\w+|\S", " ".join(lines)))


def _nothing_scanned(context: GateContext, scope: Scope) -> GateResult:
    """jscpd does not count a file that is too short to hold a duplicate."""
    settings = context.settings
    for path in scope.sources:
        # Only lines that look like code count: a comment or a string is one token to jscpd.
        lines = _CODE_LINE.findall(read_plain(context.root, path, SOURCE_LIMIT))
        if len(lines) > settings.duplicate_lines and _tokens(lines) > 2 * settings.duplicate_tokens:
            raise CannotJudge(msg("gauntlet.jscpd_read_nothing", path=path))
    return GateResult("duplicates", "pass", msg("gauntlet.too_short"))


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
        raise CannotJudge(msg("gauntlet.no_report", tool="jscpd"), finished.output)
    with parsing(msg("gauntlet.report_of", tool="jscpd")):
        report = json.loads(read_plain(folder, REPORT))
        clones = [
            [_span(clone[side], context.root) for side in ("firstFile", "secondFile")]
            for clone in report["duplicates"]
        ]
        scanned = int(report["statistics"]["total"]["sources"])
    if stray := {span.path for pair in clones for span in pair} - {*scope.sources}:
        raise CannotJudge(msg("gauntlet.jscpd_stray", path=min(stray)))
    return scanned, clones


def _span(side: dict[str, Any], root: Path) -> Span:
    # Code inside a Vue or Svelte file is named `file:language`; Windows may add its long prefix.
    name = re.sub(r"^\\\\\?\\|:\w+$", "", side["name"])
    return Span(relative(name, root), int(side["start"]), int(side["end"]))


def code_lines(path: str, text: str) -> list[str]:
    """The file's lines, with the others left empty."""
    lines = _IMPORT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")
    left_out = {*_python_declarations(text)} if path.endswith(".py") else set()
    return ["" if number in left_out else line for number, line in enumerate(lines, 1)]


def _python_declarations(text: str) -> Iterator[int]:
    """The line numbers of docstrings and of `@overload` signatures."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they would be about the user's code
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            yield from range(node.lineno, (node.end_lineno or 0) + 1)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _is_overload(node):
            yield from range(node.decorator_list[0].lineno, (node.end_lineno or 0) + 1)


def _is_overload(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any(ast.unparse(it).split(".")[-1] == "overload" for it in function.decorator_list)
