"""The contents that a patch needs, kept in the run's folder under their git ids."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from cody.core.files import replace
from cody.workspace.entries import Entry, digest, open_content
from cody.workspace.git import own_git
from cody.workspace.objects import read_blobs


class Blobs:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "blobs"

    def path(self, entry: Entry) -> Path:
        return self.folder / entry.blob

    def keep(self, file: Path, mode: str) -> Entry:
        with open_content(file, mode) as content, self._draft().open("wb") as draft:
            entry = digest(content, mode, draft)
        replace(self._draft(), self.path(entry))
        return entry

    def fetch(self, record: Path, entries: Iterable[Entry]) -> None:
        lacking = {entry.blob for entry in entries if not self.path(entry).exists()}
        for blob, pieces in read_blobs(own_git(record), lacking) if lacking else ():
            with self._draft().open("wb") as draft:
                draft.writelines(pieces)
            replace(self._draft(), self.folder / blob)

    def is_intact(self, entry: Entry) -> bool:
        """Checked and flushed before an apply, whose way back may be the only one left."""
        if not self.path(entry).is_file():
            return False
        with self.path(entry).open("r+b") as content:
            os.fsync(content.fileno())
            return digest(content, entry.mode) == entry

    def _draft(self) -> Path:
        self.folder.mkdir(exist_ok=True)
        return self.folder / f"draft-{os.getpid()}"
