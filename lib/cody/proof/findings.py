"""Reads the findings out of a linter's output, and tells which of them are new."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from cody.core.text import colourless

MOST_FINDINGS = 20_000
_PATH = re.compile(r"[^\s:()\[\]\"'`]+\.\w{1,8}(?=[\s:(\"'`]|$)")
_UNDER_A_FILE = re.compile(r"\s+\d+:\d+\s")  # ESLint names the file once, above its findings
_CODE_FRAME = re.compile(r"\s*\d*\s*\|")


def finding_lines(output: str, root: Path) -> list[str]:
    """The lines that name a file of the project. Summaries and quoted code name none."""
    text = colourless(output).replace(f"{root}{os.sep}", "")
    found, file, above = [], "", ""
    for line in (line[:500].rstrip() for line in text.splitlines()[-10 * MOST_FINDINGS :]):
        if file and _UNDER_A_FILE.match(line):
            found.append(f"{file}:{line.strip()}")
        elif os.path.isfile(root / line):
            found.append(file := line)
        elif not _CODE_FRAME.match(line) and _names_a_file(line, root):
            # Rust's tools put the message on the line above the place.
            found.append(f"{line.strip()} {above}" if line.lstrip().startswith("-->") else line)
        above = line
    return found[:MOST_FINDINGS]


def _names_a_file(line: str, root: Path) -> bool:
    candidates = [*_PATH.findall(line), re.split(r":\d|\(\d", line)[0], line.rpartition(": ")[2]]
    return any(os.path.isfile(root / name) for name in candidates)


def added_findings(
    before: Sequence[str], after: Sequence[str], renamed: Mapping[str, str]
) -> list[str]:
    """Those of `after` that `before` lacks. A finding that moves is not new."""
    for old, new in renamed.items():
        before = [line.replace("\\", "/").replace(old, new) for line in before]
    left, added = Counter(map(_without_places, before)), []
    for line in after:
        left[_without_places(line)] -= 1
        if left[_without_places(line)] < 0:
            added.append(line)
    return added


def _without_places(line: str) -> str:
    return " ".join(re.sub(r"(?<![\w])\d+\b", "", line.replace("\\", "/")).split())
