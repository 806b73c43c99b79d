"""The client's functions for a project's lessons."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.app.client.base import Connection
from cody.app.report.views import View
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.runs.lessons import Lessons


@dataclass(frozen=True)
class LessonList(View):
    root: str
    lessons: list[str]
    file: str


def lessons(client: Connection, *, repo: str = ".") -> LessonList:
    """The lessons of the project that holds `repo`, oldest first."""
    root = _root(client, repo)
    kept = Lessons(client.folders, root)
    return LessonList(root, kept.read(), str(kept.file))


def add_lesson(client: Connection, text: str, *, repo: str = ".") -> LessonList:
    """Keep a sentence for every later worker and reviewer of the project."""
    if not text.strip():
        raise CodyError(msg("cli.no_text", what=msg("cli.what_lesson")))
    Lessons(client.folders, _root(client, repo)).add(text)
    return lessons(client, repo=repo)


@contextlib.contextmanager
def adding_lessons(client: Connection, root: str, texts: Sequence[str]) -> Iterator[None]:
    """Keep the lessons if the block succeeds. It does not begin unless there is room for them."""
    kept = Lessons(client.folders, root)
    kept.checked(*texts)
    yield
    kept.add(*texts)


def remove_lesson(client: Connection, number: int, *, repo: str = ".") -> LessonList:
    """`number` is its place in the list, from 1."""
    Lessons(client.folders, _root(client, repo)).remove(number)
    return lessons(client, repo=repo)


def _root(client: Connection, repo: str) -> str:
    from cody.workspace.git.listing import find_root

    return str(find_root(Path(client.path(repo)).resolve()))
