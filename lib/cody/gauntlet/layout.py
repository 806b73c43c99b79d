"""Which of a project's files are source, and which are tests."""

from __future__ import annotations

from cody.config.gauntlet import Gauntlet
from cody.core.text import folded
from cody.gauntlet.functions import is_code
from cody.policy.globs import matches

_NOT_THE_PROJECTS = ("node_modules", "vendor", ".venv", "*.min.js")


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
