"""A change to the user's files, written down first so that it can be finished or taken back."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from cody.base.core.faults import fault_point
from cody.base.core.files import remove
from cody.workspace.copy.safety import differing
from cody.workspace.git.entries import (
    LINK,
    Entry,
    entry_at,
    make_parents,
    parents,
    place,
    remove_if_empty,
    same_content,
    status_within,
)
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import load, save

Action = Literal["apply", "undo"]


class ProjectMoved(Exception):
    """The project is no longer where the journal says."""


@dataclass(frozen=True)
class Side:
    """The touched part of a tree, before or after."""

    files: Mapping[str, Entry]
    permissions: Mapping[str, int]  # a file without any gets those of a new file
    folders: Mapping[str, int]  # these stay even when empty; with their permissions

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Side:
        files = {path: Entry(*entry) for path, entry in fields["files"].items()}
        return cls(files, fields["permissions"], fields["folders"])


@dataclass(frozen=True)
class Journal:
    action: Action
    root: Path
    run_folder: Path
    old: Side
    new: Side
    inode: int | None = None  # of the root, which tells it from another folder in its place

    def write(self, file: Path) -> None:
        places = {"root": str(self.root), "run_folder": str(self.run_folder)}
        save(file, asdict(self) | places)

    @classmethod
    def read(cls, file: Path) -> Journal:
        fields = load(file)
        old, new = Side.parse(fields["old"]), Side.parse(fields["new"])
        root, run_folder = Path(fields["root"]), Path(fields["run_folder"])
        return cls(fields["action"], root, run_folder, old, new, fields.get("inode"))

    def forward(self) -> list[str]:
        return self._move(self.old, self.new)

    def back(self) -> list[str]:
        return self._move(self.new, self.old)

    def _move(self, source: Side, target: Side) -> list[str]:
        """Go to `target` from any state between the sides. Return the files edited meanwhile."""
        self._require_project()
        try:
            return self._change_files(source, target)
        finally:
            self._require_project()

    def _require_project(self) -> None:
        if not self.root.is_dir():
            raise ProjectMoved
        # A move to another disk and back changes the inode too, and leaves the files as they were.
        if self.inode not in (None, self.root.stat().st_ino) and not self._is_between_sides():
            raise ProjectMoved

    def _is_between_sides(self) -> bool:
        def fits(path: str) -> bool:
            present = entry_at(self.root, path)
            return any(same_content(present, side.files.get(path)) for side in (self.old, self.new))

        return all(map(fits, {*self.old.files, *self.new.files}))

    def _change_files(self, source: Side, target: Side) -> list[str]:
        draft = f".cody-{self.run_folder.name}.tmp"
        paths = sorted({*source.files, *target.files})
        self._drop_drafts(paths, draft)
        leaving = [path for path in paths if path not in target.files]
        edited = [path for path in leaving if not self._remove(path, source.files[path])]
        above = {parent for path in leaving for parent in parents(path)}
        remove_if_empty(self.root, above - target.folders.keys())
        self._restore_folders(target)
        edited += [p for p in target.files if not self._write(p, source, target, draft)]
        return edited

    def _drop_drafts(self, paths: list[str], draft: str) -> None:
        for folder in {path.rpartition("/")[0] for path in paths}:
            if status_within(self.root, leftover := f"{folder}/{draft}".lstrip("/")):
                remove(self.root / leftover)

    def _remove(self, path: str, expected: Entry) -> bool:
        present = entry_at(self.root, path)
        if not same_content(present, expected):
            return present is None
        remove(self.root / path)
        fault_point("apply.file_removed")
        return True

    def _write(self, path: str, source: Side, target: Side, draft: str) -> bool:
        present, wanted = entry_at(self.root, path), target.files[path]
        permissions = target.permissions.get(path)
        if same_content(present, wanted):
            now = permissions_at(self.root, path)
            if wanted.mode != LINK and permissions is not None and permissions != now:
                os.chmod(self.root / path, permissions)
            return True
        if present is None and differing(self.root, {}, [path]):
            return False
        if present is not None and not same_content(present, source.files.get(path)):
            return False
        blob = Blobs(self.run_folder).path(wanted)
        make_parents(self.root, path)
        place(blob, wanted.mode, self.root / path, draft, permissions)
        fault_point("apply.file_written")
        return True

    def _restore_folders(self, target: Side) -> None:
        for folder, permissions in sorted(target.folders.items()):
            if not differing(self.root, {}, [folder]):
                os.mkdir(self.root / folder)
                os.chmod(self.root / folder, permissions)


def permissions_at(root: Path, path: str) -> int | None:
    status = status_within(root, path)
    return stat.S_IMODE(status.st_mode) if status and not stat.S_ISLNK(status.st_mode) else None
