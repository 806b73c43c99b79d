"""The home, command line and environment that `codex exec` is started with.

Codex itself holds the login and is not confined. It runs no command and touches no file of its own
accord: all of that goes to a `codex exec-server`, which cody starts inside its own sandbox.
"""

from __future__ import annotations

import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from cody.base.core.files import write_atomically
from cody.base.core.text import shell_path
from cody.confine.access import bare_python
from cody.confine.shell import quoted_for_shell
from cody.confine.variables import own_folders, system_environment
from cody.workers import confined_shell
from cody.workers.codex.account import Account
from cody.workers.policy import hook_settings
from cody.workers.protocol import ANSWER_SCHEMA, Brief, Place

HOOK_MARK = "hook-ran"
_OPTIONS = "--json --skip-git-repo-check --ignore-rules --dangerously-bypass-hook-trust"
# A terminal would take commands that the hook never sees. The others reach past the sandbox.
_FEATURES_OFF = """unified_exec_tty shell_snapshot apps plugins goals memories image_generation
    browser_use computer_use tool_suggest skill_mcp_dependency_install daemon_auto_start
    unbounded_connection_retries"""
_FIXED = {
    "approval_policy": "never",
    "sandbox_mode": "danger-full-access",  # for the server, which has cody's sandbox around it
    "web_search": "disabled",
    "project_doc_max_bytes": 0,  # the instructions come from the user's tree, not from the copy
    "allow_login_shell": False,
    "check_for_update_on_startup": False,
    "cli_auth_credentials_store": "file",
    "analytics": {"enabled": False},
    "agents": {"enabled": False},
    "features": dict.fromkeys(_FEATURES_OFF.split(), False) | {"hooks": True},
}


def home_in(private: Path) -> Path:
    return private / "codex"


def write_home(program: Path, account: Account, brief: Brief, place: Place) -> None:
    """The settings for one turn. The conversations of earlier turns stay."""
    home = home_in(place.private)
    settings = account.settings | _FIXED | {"developer_instructions": brief.system}
    settings["model_reasoning_effort"] = "xhigh" if brief.effort == "max" else brief.effort
    if brief.model:
        settings["model"] = brief.model
    files = {
        "config.toml": tomlkit.dumps(settings),
        "environments.toml": tomlkit.dumps(_server(program, home)),
        "shell.json": _orders(program, brief, place),
        "hooks.json": json.dumps({"hooks": _hooks(place.policy, home)}),
        "answer.json": json.dumps(_strict(ANSWER_SCHEMA)),
    }
    for name, text in files.items():
        write_atomically(home / name, text.encode(errors="replace"))
    (home / HOOK_MARK).unlink(missing_ok=True)


def command_line(program: Path, brief: Brief, home: Path) -> list[str]:
    """The message goes to its standard input."""
    options = [*_OPTIONS.split(), "--output-schema", str(home / "answer.json")]
    if brief.resume:
        return [str(program), "exec", "resume", *options, brief.resume, "-"]
    return [str(program), "exec", *options, "-"]


def own_environment(account: Account, home: Path) -> dict[str, str]:
    return {
        **system_environment(),
        **account.variables,
        **own_folders(home, home),
        "CODEX_HOME": str(home),
        "PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path())),
        "GIT_DIR": os.devnull,  # the config of the copy's repository could name a program
    }


def _server(program: Path, home: Path) -> dict[str, Any]:
    line = f"exec {shell_path(str(program))} exec-server --listen stdio"
    python, *words = bare_python(confined_shell.__file__, str(home / "shell.json"), "-c", line)
    server = {"id": "cody", "program": python, "args": words}
    return {"default": "cody", "include_local": False, "environments": [server]}


def _orders(program: Path, brief: Brief, place: Place) -> str:
    """A role that may not edit gets a copy that cannot be written."""
    assert place.confinement, "Codex is refused without a sandbox"
    may_write = not {"Edit", "Write", "Bash"}.isdisjoint(brief.tools)
    own_files = program.parents[1] if (program.parents[1] / "codex-path").is_dir() else program
    confinement = replace(
        place.confinement,
        readable=[*place.confinement.readable, own_files, place.copy],
        writable=[it for it in place.confinement.writable if may_write or it != place.copy],
    )
    return confined_shell.orders_for(place.env, confinement)


def _hooks(policy: Path, home: Path) -> dict[str, Any]:
    """The guard that all workers share, and a hook that shows that hooks are in force."""

    def as_line(hook: dict[str, Any]) -> dict[str, Any]:
        words = [hook["command"], *hook.pop("args")]
        return hook | {"command": " ".join(map(quoted_for_shell, words))}

    mark = ["-I", "-S", "-c", "import sys; open(sys.argv[1], 'w').close()", str(home / HOOK_MARK)]
    marking = {"type": "command", "command": sys.executable, "args": mark}
    events = hook_settings(policy) | {"SessionStart": [{"hooks": [marking]}]}
    return {
        event: [group | {"hooks": [as_line({**it}) for it in group["hooks"]]} for group in groups]
        for event, groups in events.items()
    }


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAI wants every field required, so an optional one may be null instead."""
    if "items" in schema:
        return schema | {"items": _strict(schema["items"])}
    if "properties" not in schema:
        return schema
    fields = {
        name: _strict(field)
        if name in schema["required"]
        else {"anyOf": [_strict(field), {"type": "null"}]}
        for name, field in schema["properties"].items()
    }
    return schema | {"properties": fields, "required": [*fields], "additionalProperties": False}
