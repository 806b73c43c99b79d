"""Which of the user's files cody may quote to a worker, as an instruction or in a skill."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from cody.config.openings import openings
from cody.config.project import Project
from cody.config.user import Config
from cody.confine.access import credential_files
from cody.policy.globs import matches
from cody.worker.limits import SECRETS
from cody.workspace.selection import withheld_part


@dataclass(frozen=True)
class Sources:
    """Its methods take paths whose links are resolved."""

    root: Path
    read: tuple[Path, ...]  # the folders of `sandbox.read`
    hidden: tuple[Path, ...]  # cody's own files, and logins
    copied: Collection[str]  # the files of the copy, from its root
    encrypted: Collection[str]  # those that it lacks because git encrypts them

    def is_secret(self, path: Path) -> bool:
        name = path.relative_to(self.root if self.root in path.parents else path.anchor).as_posix()
        is_withheld = name in self.encrypted or bool(withheld_part(name, ()))
        return is_withheld or matches(name, [*SECRETS, ".git"])

    def is_hidden(self, path: Path) -> bool:
        """A project that lies in a hidden folder is not hidden by it."""
        inside = self.root in path.parents
        places = (it for it in self.hidden if not (inside and self.root.is_relative_to(it)))
        return self.is_secret(path) or _is_within(path, places)

    def is_shared(self, path: Path) -> bool:
        """Whether the project may give it. Of what git ignores, it may give notes for agents."""
        if self.is_hidden(path):
            return False
        if self.root not in path.parents:
            return _is_within(path, self.read)
        name = path.relative_to(self.root).as_posix()
        return name in self.copied or matches(name, ["*.md", "/.claude/skills"])


def sources_of(
    config: Config, project: Project, copied: Collection[str], encrypted: Collection[str] = ()
) -> Sources:
    folders = config.folders
    hidden = [config.key_file, Path(folders.state), Path(folders.config), *credential_files()]
    resolved = tuple(path.resolve() for path in hidden)
    return Sources(
        project.root.resolve(), openings(config, project).read, resolved, copied, encrypted
    )


def _is_within(path: Path, places: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, places))
