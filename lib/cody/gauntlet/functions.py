"""Which files are source and which are tests, and the functions in them, as lizard sees them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.globs import matches
from cody.base.core.text import folded

_NOT_THE_PROJECTS = ("node_modules", "vendor", ".venv", "*.min.js")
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


def is_test(path: str, settings: Gauntlet) -> bool:
    return matches(path, settings.test_files)


def is_source(path: str, settings: Gauntlet) -> bool:
    return (
        any(_lies_in(path, place) for place in settings.source)
        and is_code(path)
        and not matches(path, [*settings.test_files, *settings.exclude, *_NOT_THE_PROJECTS])
    )


def is_stray(path: str, settings: Gauntlet) -> bool:
    """Code that would be source, if it lay in one of the places."""
    anywhere = settings.model_copy(update={"source": ["."]})
    return is_source(path, anywhere) and not is_source(path, settings)


def _lies_in(path: str, place: str) -> bool:
    if "*" in place:
        return matches(path, [place])
    return place == "." or folded(f"{path}/").startswith(folded(f"{place}/"))
