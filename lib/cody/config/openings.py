"""What the user's config and a trusted project open in the sandbox, taken together."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from cody.config.project import Project
from cody.config.sandbox import SandboxSettings
from cody.config.user import Config


@dataclass(frozen=True)
class Openings:
    ports: tuple[int, ...] = ()
    domains: tuple[str, ...] = ()
    read: tuple[Path, ...] = ()  # absolute, with links resolved


def openings(config: Config, project: Project) -> Openings:
    mine = config.settings.sandbox
    theirs = project.settings.sandbox if project.trusted else SandboxSettings()
    folders = [config.path(name) for name in mine.read]
    folders += [project.root / os.path.expanduser(name) for name in theirs.read]
    return Openings(
        ports=tuple(sorted({*mine.ports, *theirs.ports})),
        domains=tuple(sorted({*mine.domains, *theirs.domains})),
        read=tuple(dict.fromkeys(folder.resolve() for folder in folders)),
    )


def setup_command(config: Config, project: Project) -> str | None:
    """A trusted project's own command comes before the user's general one."""
    return (project.settings.setup if project.trusted else None) or config.settings.setup
