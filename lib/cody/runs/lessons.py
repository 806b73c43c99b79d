"""A project's lessons: what the user has told one worker, kept for all later ones.

They lie in the user's config folder, where no patch can reach them, one to a line.
"""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import MB, read_text, write_atomically
from cody.base.core.paths import Folders
from cody.base.core.roots import in_main_worktree
from cody.base.core.secrets import mask
from cody.base.core.text import folded
from cody.base.messages import msg

LONGEST = 1_000  # characters of one lesson
MOST_TOLD = 8_000  # characters of all
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])(?:\s+|$)")


class Lessons:
    def __init__(self, folders: Folders, root: str | Path) -> None:
        root = in_main_worktree(root)
        digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
        self.file = Path(folders.config, "lessons", f"{Path(root).name[:40]}-{digest}.md")

    def read(self) -> list[str]:
        """Oldest first."""
        return [text for line in self._lines() if (text := _lesson_in(line))]

    def told(self) -> list[str]:
        """The newest that fit into a worker's instructions."""
        lessons = self.read()
        while sum(map(len, lessons)) > MOST_TOLD:
            del lessons[0]
        return [mask(lesson) for lesson in lessons]

    def add(self, *texts: str) -> None:
        """All or none. One that is there already is not added again."""
        new = self.checked(*texts)
        if new:
            self._write([*self._lines(), *(f"- {lesson}" for lesson in new)])

    def checked(self, *texts: str) -> list[str]:
        """Those that are new, as they would be kept. Raises unless there is room for them."""
        known = self.read()
        given = dict.fromkeys(" ".join(mask(text).split()) for text in texts)
        new = [it for it in given if it and folded(it) not in map(folded, known)]
        if any(len(lesson) > LONGEST for lesson in new):
            raise CodyError(msg("lessons.too_long", most=LONGEST), code="lesson_too_long")
        if new and sum(map(len, [*known, *new])) > MOST_TOLD:
            raise CodyError(
                msg("lessons.full", most=MOST_TOLD, file=self.file), code="lessons_full"
            )
        return new

    def remove(self, number: int) -> None:
        """`number` counts from 1. The file's other lines stay as the user wrote them."""
        lines = self._lines()
        places = [at for at, line in enumerate(lines) if _lesson_in(line)]
        if not 1 <= number <= len(places):
            raise CodyError(msg("lessons.no_such", number=number), code="no_such_lesson")
        del lines[places[number - 1]]
        self._write(lines)

    def _lines(self) -> list[str]:
        return read_text(self.file, MB).splitlines() if self.file.exists() else []

    def _write(self, lines: list[str]) -> None:
        write_atomically(self.file, "".join(f"{line}\n" for line in lines).encode(errors="replace"))


def _lesson_in(line: str) -> str:
    """Empty for a heading or an empty row."""
    return "" if re.match(r"\s*#+(\s|$)", line) else _BULLET.sub("", line).strip()
