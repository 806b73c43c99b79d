"""What `init` proposes for each language, judged by the project's files and the tools at hand."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cody.base.core.files import MB, read_text

MANIFEST_LIMIT = 50 * MB  # lock files are large


@dataclass(frozen=True)
class Toolchain:
    test: str
    mutator: str  # empty for a language that the gauntlet has no tools for
    setup: str | None = None  # where linking the user's dependencies would not do
    covered_test: str | None = None  # the test command with coverage, if it is another
    coverage_needs: str | None = None  # what to do before coverage can be measured
    is_counted: bool = True  # whether the gauntlet can count this runner's tests
    missing: tuple[str, ...] = ()  # what the test command itself lacks


def text_of(file: Path) -> str:
    return read_text(file, MANIFEST_LIMIT) if file.is_file() else ""
