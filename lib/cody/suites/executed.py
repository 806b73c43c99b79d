"""Which of a patch's changed lines the tests ran, for Python and JavaScript.

The hooks in `injected/` read a plan of lines, and set one byte for each in a file of marks.
"""

from __future__ import annotations

import ast
import hashlib
import json
import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.suites.injected.python_hook import statements_by_line
from cody.workspace.git.entries import is_plain_file

# The first marks say which kinds of file a hook was there to measure.
_KINDS = {".py": 0, ".js": 1, ".mjs": 1, ".cjs": 1, ".jsx": 2, ".ts": 2, ".tsx": 2, ".mts": 2}
_FIRST_LINE_MARK = 3
_CANNOT_TELL = 2  # the mark of a line in a file that was compiled without a source map
_JS_COMMENT = re.compile(r"^\s*/\*.*?\*/|^\s*//[^\n]*", re.DOTALL | re.MULTILINE)
_TS_THAT_RUNS = re.compile(
    r"^(?!\s|import |(export )?(declare|type|interface) |export [{*])\w", re.M
)


@dataclass(frozen=True)
class Watched:
    """The changed lines of one source file that can run."""

    path: str
    digest: str
    lines: Sequence[int]


def can_measure(path: str) -> bool:
    return os.path.splitext(path)[1] in _KINDS


def watch(path: str, content: bytes, changed: Sequence[int]) -> Watched:
    """Comments, docstrings, types and lone brackets are left out."""
    code = _python_lines(content) if path.endswith(".py") else _javascript_lines(path, content)
    lines = [number for number in changed if number in code]
    return Watched(path, hashlib.sha256(content).hexdigest(), lines)


def write_plan(folder: Path, watched: Sequence[Watched]) -> None:
    files, offset = [], _FIRST_LINE_MARK
    for file in watched:
        marks = {line: offset + at for at, line in enumerate(file.lines)}
        files.append({"name": os.path.basename(file.path), "digest": file.digest, "marks": marks})
        offset += len(marks)
    (folder / "plan.json").write_text(json.dumps(files), encoding="ascii")
    (folder / "marks").write_bytes(bytes(offset))


def unexecuted_lines(folder: Path, watched: Sequence[Watched]) -> dict[str, list[int]]:
    """The lines that did not run, for each file that was measured."""
    size = _FIRST_LINE_MARK + sum(len(file.lines) for file in watched)
    if not is_plain_file(folder, "marks") or (folder / "marks").stat().st_size != size:
        return {}
    marks, offset, found = (folder / "marks").read_bytes(), _FIRST_LINE_MARK, {}
    for file in watched:
        own, offset = marks[offset : offset + len(file.lines)], offset + len(file.lines)
        if marks[_KINDS[os.path.splitext(file.path)[1]]] and _CANNOT_TELL not in own:
            found[file.path] = [line for line, ran in zip(file.lines, own, strict=True) if not ran]
    return found


def _python_lines(content: bytes) -> set[int]:
    written = _lines_with_words(re.sub(r"(?m)^[ \t]*#.*", "", content.decode(errors="replace")))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they would be about the user's code
            return written & statements_by_line(ast.parse(content)).keys()
    except (SyntaxError, ValueError, RecursionError):  # the project's Python may be newer
        return written


def _javascript_lines(path: str, content: bytes) -> set[int]:
    text = content.decode("utf-8-sig", errors="replace")
    text = _JS_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    has_only_types = path.endswith("ts") and not _TS_THAT_RUNS.search(text)
    return set() if has_only_types or path.endswith(".d.ts") else _lines_with_words(text)


def _lines_with_words(text: str) -> set[int]:
    return {number for number, line in enumerate(text.split("\n"), 1) if re.search(r"\w", line)}
