"""A repository's `cody.toml`, the user's trust in it, and what it then opens."""

from __future__ import annotations

import hashlib
import os
import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from cody.base.config.base import CONFIG_LIMIT, OneOrMany, Section, parse_toml, validate
from cody.base.config.gauntlet import Command, Gauntlet, Places
from cody.base.config.guard import Guard
from cody.base.config.user import Config
from cody.base.config.work import SETUP_HELP, Check, Copy, ProjectWorker, SandboxSettings
from cody.base.core.files import read_text, write_atomically
from cody.base.core.paths import Folders
from cody.base.core.roots import in_main_worktree
from cody.base.messages import msg

PROJECT_FILE = "cody.toml"
POLICY_GLOBS = (PROJECT_FILE, ".cody/rules/*.rules", ".cody/agents/*.md")


def _folder_inside(typed: str) -> str:
    folder = posixpath.normpath(typed.strip().replace("\\", "/"))
    if folder.split("/")[0] in ("", ".", "..") or ":" in folder:
        raise ValueError(msg("config.folder_outside"))
    return folder


Folder = Annotated[str, AfterValidator(_folder_inside)]


class ProofSettings(Section):
    judge: Places = Field([], description="Globs of more files that decide the tests' outcome.")
    source: Places = Field([], description="Globs of files that only look like tests.")


class Suite(Section):
    path: Folder = Field(description="The folder of a package, from the project's root.")
    test: Command = Field(description="Its test command, which is run in that folder.")
    needs: list[Folder] = Field([], description="The folders that it depends on.")


class ProjectSettings(Section):
    test: str | None = Field(None, description="The test command. It needs `cody trust`.")
    setup: Command | None = Field(None, description=f"{SETUP_HELP} It needs `cody trust`.")
    checks: Annotated[list[Command], OneOrMany] = Field(
        [], description="Linters and their like. Only new findings count. They need `cody trust`."
    )
    suites: list[Suite] = Field(
        [], description="Test commands by folder. A patch runs those that it can affect."
    )
    proof: ProofSettings = Field(default_factory=ProofSettings)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    worker: ProjectWorker = Field(default_factory=ProjectWorker)
    copying: Copy = Field(default_factory=Copy, alias="copy")
    check: Check = Field(default_factory=Check)
    guard: Guard = Field(default_factory=Guard)
    gauntlet: Gauntlet | None = None


@dataclass(frozen=True)
class Project:
    """What tightens counts at once. What loosens or runs something counts only if `trusted`."""

    root: Path
    settings: ProjectSettings
    files: dict[str, str]  # the text of each policy file, by its path from the root
    trusted: bool

    @property
    def test(self) -> str | None:
        return self.settings.test if self.trusted else None


def parse_project(text: str, source: Path | str) -> ProjectSettings:
    return validate(ProjectSettings, parse_toml(text, source), source)


def load_project(root: Path, folders: Folders) -> Project:
    """Each file is read once, so that what is used is what was compared with the trust."""
    files = {
        path.relative_to(root).as_posix(): read_text(path, CONFIG_LIMIT)
        for pattern in POLICY_GLOBS
        for path in sorted(root.glob(pattern))
    }
    records = {trust_record(place, folders) for place in (root, Path(in_main_worktree(root)))}
    trusted = any(it.is_file() and it.read_bytes() == _fingerprint(files) for it in records)
    settings = parse_project(files.get(PROJECT_FILE, ""), root / PROJECT_FILE)
    return Project(root, settings, files, trusted)


def trust(project: Project, folders: Folders) -> None:
    write_atomically(trust_record(project.root, folders), _fingerprint(project.files))


def distrust(root: Path, folders: Folders) -> None:
    trust_record(root, folders).unlink(missing_ok=True)


def trust_record(root: Path, folders: Folders) -> Path:
    place = os.fsencode(os.path.normcase(root.resolve()))
    return Path(folders.state, "trust", hashlib.sha256(place).hexdigest()[:32])


def _fingerprint(files: dict[str, str]) -> bytes:
    return hashlib.sha256(ascii(sorted(files.items())).encode()).hexdigest().encode()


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
