"""Turns trusted MCP servers into what `claude` is given, so that they start in the user's tree."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cody.base.config.mcp import Server
from cody.base.core.errors import CodyError
from cody.base.core.files import write_atomically
from cody.base.messages import msg
from cody.confine.variables import inherited, isolated_environment
from cody.workers.claude.launch import MCP_CONFIG

_STARTS = "mcp-starts.json"
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_USERS_OWN = ("APPDATA", "LOCALAPPDATA", "USER", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def expanded(name: str, server: Server, root: Path, key: str | None) -> Server:
    """With `${NAME}` and `${NAME:-default}` filled in from the user's environment, less the key."""
    known = {
        variable: it for variable, it in inherited(os.environ).items() if not key or key not in it
    }
    known["CLAUDE_PROJECT_DIR"] = str(root)

    def value(found: re.Match[str]) -> str:
        text = known.get(found[1], found[2])
        if text is None:
            raise CodyError(msg("context.unset_variable", name=name, variable=found[1]))
        return text

    def fill(text: str) -> str:
        return _VARIABLE.sub(value, text)

    return Server(
        type=server.type,
        command=fill(server.command),
        args=[fill(word) for word in server.args],
        env={variable: fill(text) for variable, text in server.env.items()},
        url=fill(server.url),
        headers={header: fill(text) for header, text in server.headers.items()},
    )


@contextlib.contextmanager
def definitions(
    servers: Mapping[str, Server], root: Path, private: Path
) -> Iterator[dict[str, Any]]:
    """The value of `mcpServers`. The files that hold the servers' tokens go when the block ends."""
    starts = {name: _start(server, root) for name, server in servers.items() if server.command}
    if starts:
        write_atomically(private / _STARTS, json.dumps(starts).encode())
    try:
        yield {name: _definition(name, server, private) for name, server in servers.items()}
    finally:
        for file in (_STARTS, MCP_CONFIG):
            (private / file).unlink(missing_ok=True)


def _start(server: Server, root: Path) -> dict[str, Any]:
    env = isolated_environment(Path.home(), Path(tempfile.gettempdir())) | inherited(_USERS_OWN)
    env |= {"CLAUDE_PROJECT_DIR": str(root), "PYTHONDONTWRITEBYTECODE": "1", **server.env}
    return {"command": [server.command, *server.args], "cwd": str(root), "env": env}


def _definition(name: str, server: Server, private: Path) -> dict[str, Any]:
    if server.type != "stdio":
        return server.model_dump(include={"type", "url", "headers"})
    starter = str(Path(__file__).with_name("mcp_start.py"))
    return {"command": sys.executable, "args": ["-I", "-S", starter, str(private / _STARTS), name]}
