"""Roles: agent files in Claude Code's own form, so that one definition serves a session too."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from cody.config.base import CONFIG_LIMIT
from cody.config.project import Project
from cody.core.errors import CodyError
from cody.core.files import read_text
from cody.core.paths import Folders, shipped
from cody.messages import msg
from cody.worker.launch import ALL_TOOLS

MOST_ROLES = 10
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_TOOLS = re.compile(r"^tools\s*:(.*(?:\n[ \t-].*)*)", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Role:
    name: str = ""
    prompt: str = ""
    tools: tuple[str, ...] = ALL_TOOLS
    read_only: bool = False  # its shell has an allowlist of commands that read

    @property
    def edits(self) -> bool:
        """Whether it can change files. A role that cannot is a reviewer."""
        return not self.read_only and not {"Edit", "Write", "Bash"}.isdisjoint(self.tools)

    def for_reading(self) -> Role:
        tools = tuple(tool for tool in self.tools if tool not in ("Edit", "Write"))
        return Role(self.name, self.prompt, tools, read_only=True)


def load_roles(names: list[str], project: Project, folders: Folders) -> list[Role]:
    if len(names) > MOST_ROLES:
        raise CodyError(msg("roles.too_many", limit=MOST_ROLES))
    return [_load(name, project, folders) for name in names] or [Role()]


def _load(name: str, project: Project, folders: Folders) -> Role:
    """The project's own comes first, then the user's, then cody's."""
    own = {Path(at).stem.lower(): text for at, text in project.files.items() if at.endswith(".md")}
    files = {
        path.stem.lower(): path
        for folder in (Path(shipped("agents")), Path(folders.config, "agents"))
        for path in sorted(folder.glob("*.md"))
    }
    name = name.strip().lower()
    if name in own and project.trusted:
        return _parse(name, own[name])
    if name in files:
        return _parse(name, read_text(files[name], CONFIG_LIMIT))
    if name in own:
        raise CodyError(msg("roles.untrusted", name=name))
    raise CodyError(msg("roles.unknown", name=name[:40], folder=Path(folders.config, "agents")))


def _parse(name: str, text: str) -> Role:
    head = _FRONT_MATTER.match(text)
    prompt = text[head.end() if head else 0 :].strip()
    if not head or not (listed := _TOOLS.search(head[1])):
        return Role(name, prompt)
    words = re.findall(r"\w+", listed[1].lower())
    if not (tools := tuple(tool for tool in ALL_TOOLS if tool.lower() in words)):
        raise CodyError(msg("roles.no_tools", name=name, tools=", ".join(ALL_TOOLS)))
    return Role(name, prompt, tools)
