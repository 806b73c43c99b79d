"""Roles: agent files in Claude Code's own form, so that one definition serves a session too."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cody.base.config.base import CONFIG_LIMIT
from cody.base.config.project import Project
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text
from cody.base.core.paths import Folders, shipped
from cody.base.messages import msg
from cody.workers.protocol import ALL_TOOLS, ShellLimits

MOST_ROLES = 10
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_TOOL = re.compile(r"(\w+|\*)(?:\(([^)]*)\))?")


@dataclass(frozen=True)
class Role:
    name: str = ""
    prompt: str = ""
    tools: tuple[str, ...] = ALL_TOOLS
    shell: ShellLimits | None = None
    read_only: bool = False  # its shell has an allowlist of commands that read
    worker: str = ""

    @property
    def edits(self) -> bool:
        """Whether it can change files. A role that cannot is a reviewer."""
        has_free_shell = "Bash" in self.tools and not (self.shell and self.shell["only"])
        return not self.read_only and (has_free_shell or bool({"Edit", "Write"} & {*self.tools}))

    def for_reading(self) -> Role:
        tools = tuple(tool for tool in self.tools if tool not in ("Edit", "Write"))
        return replace(self, tools=tools, read_only=True)


def load_reviewer(project: Project, folders: Folders, worker: str) -> Role:
    """The role `reviewer`, with no tool that could change a file, whatever its own file grants."""
    role = _load("reviewer", project, folders)
    reading = tuple(tool for tool in role.tools if tool in ("Read", "Glob", "Grep"))
    role = Role(role.name, role.prompt, reading or ("Read",)) if role.edits else role
    return replace(role, worker=worker)


def reviewer_named_in(names: Sequence[str]) -> str:
    """A last role `reviewer:WORKER` chooses the worker of the independent reviewer."""
    role, _, worker = names[-1].lower().partition(":") if names else ("", "", "")
    return worker.strip() if role.strip() == "reviewer" else ""


def load_roles(names: list[str], project: Project, folders: Folders, worker: str) -> list[Role]:
    """Each is `NAME` or `NAME:WORKER`. A role's file has no say in who gets the code."""
    if len(names) > MOST_ROLES:
        raise CodyError(msg("roles.too_many", limit=MOST_ROLES))
    named = (name.partition(":") for name in (names[:-1] if reviewer_named_in(names) else names))
    roles = [
        replace(_load(name, project, folders), worker=own.strip().lower() or worker)
        for name, _, own in named
    ]
    return roles or [Role(worker=worker)]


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
    fields = _fields(name, head[1]) if head else {}
    granted, denied = (_tools_in(fields.get(key)) for key in ("tools", "disallowedtools"))
    if fields.get("tools") is None or "*" in granted:
        granted = {tool: [""] for tool in ALL_TOOLS}
    tools = tuple(tool for tool in ALL_TOOLS if tool in granted and not _is_denied(tool, denied))
    if not tools:
        raise CodyError(msg("roles.no_tools", name=name, tools=", ".join(ALL_TOOLS)))
    only = granted.get("Bash", [""])
    shell: ShellLimits = {"only": None if "" in only else only, "never": denied.get("Bash", [])}
    return Role(name, text[head.end() if head else 0 :].strip(), tools, shell)


def _is_denied(tool: str, denied: dict[str, list[str]]) -> bool:
    """A rule that denies some uses is kept for the shell. Any other tool goes whole."""
    return tool in denied and (tool != "Bash" or "" in denied[tool])


def _fields(name: str, front_matter: str) -> dict[str, object]:
    import yaml

    try:
        # Claude Code lets a description hold a colon without quotes, which YAML does not.
        fields = yaml.safe_load(re.sub(r"(?im)^description *:.*(\n[ \t].*)*", "", front_matter))
        return {str(key).lower(): value for key, value in (fields or {}).items()}
    except (yaml.YAMLError, AttributeError):
        raise CodyError(msg("roles.bad_front_matter", name=name)) from None


def _tools_in(listed: object) -> dict[str, list[str]]:
    """Each tool with the uses that stand in its brackets. An empty use means all."""
    known = {tool.lower(): tool for tool in (*ALL_TOOLS, "*")}
    text = ",".join(map(str, listed)) if isinstance(listed, list) else str(listed or "")
    found: dict[str, list[str]] = {}
    for word, use in _TOOL.findall(text):
        if word.lower() in known:
            found.setdefault(known[word.lower()], []).append("" if use == "*" else use.strip())
    return found
