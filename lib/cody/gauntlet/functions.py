"""The functions of a source file and their complexity, as lizard sees them.

lizard is slow to import, so only a run with a gauntlet does that.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

# These words in a comment would hide functions from lizard.
_OPT_OUTS = re.compile("lizard forgive|GENERATED CODE")


@dataclass(frozen=True)
class Function:
    path: str
    name: str
    first: int
    last: int
    complexity: int
    text: str


def is_code(path: str) -> bool:
    from lizard_languages import get_reader_for

    name = _for_lizard(path)
    return get_reader_for(name) is not None and not name.endswith(".d.ts")


def functions_in(path: str, text: str) -> list[Function]:
    import lizard

    lines = text.split("\n")
    analysis = lizard.analyze_file.analyze_source_code(
        _for_lizard(path), _OPT_OUTS.sub("opt-out", text)
    )
    return [
        Function(
            path,
            found.name,
            found.start_line,
            found.end_line,
            found.cyclomatic_complexity,
            "\n".join(lines[found.start_line - 1 : found.end_line]),
        )
        for found in analysis.function_list
    ]


def _for_lizard(path: str) -> str:
    """It knows TypeScript by one suffix only."""
    return path[:-3] + "ts" if path.endswith((".mts", ".cts")) else path
