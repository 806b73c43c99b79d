"""The command lines, settings and environments that `claude` is started with."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cody.base.config.work import RUN_MAX_TOKENS
from cody.base.core.files import write_atomically
from cody.base.core.route import ENTRYPOINT_VARIABLE
from cody.base.core.text import shell_path, shell_word
from cody.confine.access import bare_python
from cody.confine.variables import inherited, own_folders, system_environment, without_secrets
from cody.money.meter.meter import Meter
from cody.workers import confined_shell
from cody.workers.claude.managed import refuse_effective
from cody.workers.claude.process import Launch
from cody.workers.protocol import ANSWER_SCHEMA, Brief, Place

MCP_CONFIG = "mcp.json"
_HEADLESS = (
    "-p --output-format stream-json --verbose --restricted --strict-mcp-config"
    " --permission-prompts none --input-format stream-json --replay-user-messages"
)
_PROJECTS_SKILLS_ONLY = {
    "disableBundledSkills": True,
    "disableSkillShellExecution": True,
    "enabledPlugins": {"cc-plugin-plugin-authoring@builtin": False},
}
# After a safety refusal Claude Code would go on with another model, at another price.
_SAME_MODEL = {"CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1"}
_METERED = {
    **_SAME_MODEL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "4",
    "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING": "1",
}
# Each of these would make `claude` pay with something other than the user's login.
_PAYING = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CREDIT_API_KEY")
_OTHER_PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


@dataclass(frozen=True)
class Conversation:
    """Who speaks, and where it is kept. `private` is a folder that the worker cannot read."""

    claude: Path
    private: Path
    model: str
    effort: str
    id: str
    resumed: bool
    max_tokens: int = RUN_MAX_TOKENS  # of one reply through the meter

    def command(self, settings: Mapping[str, Any]) -> list[str]:
        command = [str(self.claude), *_HEADLESS.split(), "--model", self.model]
        command += [
            "--effort",
            self.effort,
            "--resume" if self.resumed else "--session-id",
            self.id,
        ]
        return [*command, "--settings", self.keep("settings.json", json.dumps(settings))]

    def keep(self, name: str, text: str) -> str:
        write_atomically(self.private / name, text.encode(errors="replace"))
        return str(self.private / name)

    def metered(self, meter: Meter, env: Mapping[str, str]) -> tuple[str, dict[str, str]]:
        """The key helper and the environment that send it to the meter.

        As a variable, the token would lose to a login under some hosts, and Bash would see it.
        """
        if sys.platform == "win32":  # the one command that cmd.exe and Git Bash share
            helper = f"echo {meter.token}"
        else:
            helper = f"cat {shell_word(self.keep('token', meter.token))}"
        return helper, {
            **env,
            **_METERED,
            **inherited([ENTRYPOINT_VARIABLE]),
            "ANTHROPIC_BASE_URL": meter.url,
            "CLAUDE_CONFIG_DIR": str(config_folder(self.private)),
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(self.max_tokens),
            "NO_PROXY": "127.0.0.1",
        }


def config_folder(private: Path) -> Path:
    return private / "claude"


def is_saved(private: Path, conversation_id: str) -> bool:
    """Whether a metered conversation got far enough to be resumed: it holds a whole message.

    Claude Code writes other lines first, and a kill can leave only those.
    """
    for file in config_folder(private).glob(f"projects/*/{conversation_id}.jsonl"):
        with file.open("rb") as lines:
            for line in lines:
                with contextlib.suppress(ValueError):
                    if line.endswith(b"\n") and json.loads(line).get("type") == "user":
                        return True
    return False


def worker_launch(
    conversation: Conversation,
    meter: Meter,
    brief: Brief,
    place: Place,
    hooks: Mapping[str, Any],
    servers: Mapping[str, Any],
) -> Launch:
    """A worker's start. `servers` has the MCP definitions, by name."""
    helper, env = conversation.metered(meter, _own_environment(conversation, place, servers))
    settings: dict[str, Any] = {"apiKeyHelper": helper, "hooks": hooks}
    if place.readable:
        patterns = map(_absolute_pattern, place.readable)
        settings["permissions"] = {"deny": [f"Edit({pattern}/**)" for pattern in patterns]}
    if place.skills:
        settings |= _PROJECTS_SKILLS_ONLY
    system = f"{brief.system}\n\nGive your final answer by calling StructuredOutput once."
    command = conversation.command(settings)
    command += _tool_options(conversation, place, brief.tools, servers)
    command += ["--permission-mode", "acceptEdits", "--json-schema", json.dumps(ANSWER_SCHEMA)]
    command += ["--append-system-prompt-file", conversation.keep("system.md", system)]
    for folder in [*place.readable, *({place.copy} - {place.cwd})]:
        command += ["--add-dir", str(folder)]
    check = partial(refuse_effective, key_helper=helper, needs_hooks=True)
    return Launch(command, place.cwd, env, check, place.limits)


def _own_environment(
    conversation: Conversation, place: Place, servers: Mapping[str, Any]
) -> dict[str, str]:
    """For `claude` itself. It is not confined, so it must load nothing of the worker's."""
    starts = [[it["command"], *it["args"]] for it in servers.values() if "command" in it]
    orders = confined_shell.orders_for(place.env, place.confinement, starts)
    words = bare_python(confined_shell.__file__, conversation.keep("shell.json", orders))
    prefix = conversation.private / "shell.sh"
    script = f'#!/bin/sh\nexec {" ".join(map(shell_path, words))} "$@"\n'
    # For a command, Claude Code takes what follows the variable's last " -" for options. For an
    # MCP server, it takes the whole value for the program's name.
    for name in (prefix.name, f"{prefix.name} -c"):
        write_atomically(prefix.with_name(name), os.fsencode(script), mode=0o700)
    (home := conversation.private / "home").mkdir(exist_ok=True)
    return {
        **system_environment(),
        **own_folders(home, place.temp),
        "LANG": place.env["LANG"],
        "PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path())),
        "GIT_DIR": os.devnull,  # the config of the copy's repository could name a program
        "CLAUDE_CODE_TMPDIR": str(place.temp),
        "CLAUDE_CODE_SHELL_PREFIX": f"{prefix.as_posix()} -c",
    }


def _tool_options(
    conversation: Conversation, place: Place, tools: Sequence[str], servers: Mapping[str, Any]
) -> list[str]:
    """The built-in tools, skills and MCP servers, and which of them run without asking."""
    options = ["--disable-slash-commands"]
    if place.skills:
        tools, options = [*tools, "Skill"], ["--plugin-dir", str(place.skills)]
    allowed = [tool for tool in tools if tool in ("Bash", "Skill")]
    if servers:
        allowed += ("mcp__" + re.sub(r"[^\w-]", "_", name, flags=re.A) for name in servers)
        config = json.dumps({"mcpServers": servers})
        options += ["--mcp-config", conversation.keep(MCP_CONFIG, config)]
    options += ["--tools", ",".join(tools)]
    return [*options, "--allowedTools", ",".join(allowed)] if allowed else options


def _absolute_pattern(folder: Path) -> str:
    """Permission rules write `/a` as `//a`, and `C:\\a` as `//c/a`."""
    drive = "/" + folder.drive[0].lower() if folder.drive else ""
    return "/" + drive + folder.as_posix().removeprefix(folder.drive)


def text_launch(
    conversation: Conversation,
    system: str,
    cwd: Path,
    metered: tuple[Meter, Mapping[str, str]] | None,
    *,
    saved: bool,
) -> Launch:
    """A call with no tools: through a meter, or else on the user's own login."""
    settings: dict[str, Any] = {"disableAllHooks": True}
    if metered:
        settings["apiKeyHelper"], env = conversation.metered(*metered)
    else:
        env = without_secrets() | _SAME_MODEL | inherited(["CLAUDE_CODE_OAUTH_TOKEN"])
        env = {name: env[name] for name in env if name not in (*_PAYING, *_OTHER_PROVIDERS)}
    command = [*conversation.command(settings), "--safe-mode", "--disable-slash-commands"]
    command += ["--tools", "", "--system-prompt-file", conversation.keep("system.md", system)]
    if not saved:
        command.append("--no-session-persistence")
    check = partial(refuse_effective, key_helper=settings.get("apiKeyHelper"), needs_hooks=False)
    return Launch(command, cwd, env, check if metered else None)
