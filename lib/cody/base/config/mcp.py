"""The MCP servers that `worker.mcp` names, and the user's trust in their definitions."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from cody.base.config.base import CONFIG_LIMIT
from cody.base.config.project import Project, trust_record
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text, write_atomically
from cody.base.core.paths import Folders
from cody.base.core.text import shell_word
from cody.base.messages import msg

MCP_FILE = ".mcp.json"


class Server(BaseModel):
    """All of a definition that cody uses. Other keys, such as `headersHelper`, are left out."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    type: Literal["stdio", "http", "streamable-http", "sse"] = "stdio"
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = Field({})
    url: str = ""
    headers: dict[str, str] = Field({})

    @model_validator(mode="after")
    def _has_an_address(self) -> Server:
        if not (self.command if self.type == "stdio" else self.url):
            raise ValueError("give `command`, or `type` and `url`")
        return self

    def describe(self) -> str:
        if self.type != "stdio":
            return " ".join([self.url, *(f"[{key}: {it}]" for key, it in self.headers.items())])
        variables = [f"{name}={shell_word(value)}" for name, value in self.env.items()]
        return " ".join([*variables, *map(shell_word, [self.command, *self.args])])


def named_servers(config: Config, project: Project) -> dict[str, Server]:
    """The project's names must be defined. The user's own count in the projects that have them."""
    mine, theirs = config.settings.worker.mcp, project.settings.worker.mcp
    file = project.root / MCP_FILE
    defined = _definitions(file) if (mine or theirs) and file.exists() else {}
    for name in theirs:
        if name not in defined:
            raise CodyError(msg("context.no_such_server", name=name, file=file))
    return {name: _server(defined, name, file) for name in (*mine, *theirs) if name in defined}


def are_trusted(servers: dict[str, Server], root: Path, folders: Folders) -> bool:
    record = _record(root, folders)
    trusted = record.read_bytes().split() if record.is_file() else []
    return set(_fingerprints(servers)) <= set(trusted)


def trust_servers(servers: dict[str, Server], root: Path, folders: Folders) -> None:
    """These, and no others."""
    if servers:
        write_atomically(_record(root, folders), b"\n".join(_fingerprints(servers)))
    else:
        _record(root, folders).unlink(missing_ok=True)


def _definitions(file: Path) -> dict[str, object]:
    try:
        return dict(json.loads(read_text(file, CONFIG_LIMIT))["mcpServers"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise CodyError(msg("context.bad_mcp_file", file=file, reason=error)) from None


def _server(defined: dict[str, object], name: str, file: Path) -> Server:
    try:
        return Server.model_validate(defined[name])
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, [name, *problem["loc"]]))
        message = msg("context.bad_server", file=file, place=place, reason=problem["msg"])
        raise CodyError(message) from None


def _record(root: Path, folders: Folders) -> Path:
    return trust_record(root, folders).with_suffix(".mcp")


def _fingerprints(servers: dict[str, Server]) -> list[bytes]:
    texts = (json.dumps([name, it.model_dump()], sort_keys=True) for name, it in servers.items())
    return [hashlib.sha256(text.encode()).hexdigest().encode() for text in texts]
