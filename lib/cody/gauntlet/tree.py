"""The user's own tree at one moment, and the record of its last pass."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.base.config.project import ProjectSettings, trust_record
from cody.base.core.files import stamp, write_atomically
from cody.base.core.globs import matches
from cody.base.core.paths import Folders
from cody.workspace.git.changes import FileChange, changes_since
from cody.workspace.git.listing import project_files

# Running the tests leaves these behind, and not every project ignores them.
_LEFTOVERS = ("__pycache__", ".pytest_cache", ".coverage", ".hypothesis")


@dataclass(frozen=True)
class UsersTree:
    root: Path
    changes: Sequence[FileChange] | None  # None where there is no commit to compare with
    fingerprint: str  # the same for as long as the files and the base are

    @classmethod
    def read(cls, root: Path, base: str | None) -> UsersTree:
        changes = changes_since(root, base) if base else None
        files: dict[str, object]
        if changes is None:
            files = {path: stamp(root / path) for path in project_files(root)}
        else:
            files = {c.path: c.after and hashlib.sha256(c.after).digest() for c in changes}
        kept = [(path, files[path]) for path in sorted(files) if not matches(path, _LEFTOVERS)]
        return cls(root, changes, _digest(base, kept))

    def record_pass(self, settings: ProjectSettings, folders: Folders) -> None:
        write_atomically(self._record(folders), self._proof(settings))

    def has_passed(self, settings: ProjectSettings, folders: Folders) -> bool:
        record = self._record(folders)
        return record.is_file() and record.read_bytes() == self._proof(settings)

    def _record(self, folders: Folders) -> Path:
        return Path(folders.state, "gauntlet", trust_record(self.root, folders).name)

    def _proof(self, settings: ProjectSettings) -> bytes:
        return _digest(self.fingerprint, settings.test, settings.gauntlet).encode()


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()
