"""`ask` for resident scripts: one file, the standard library alone, and any Python from 3.9.

    from cody_ask import ask

    result = ask("Sum up this log: ...", caller="nightly")
    print(result.text if result.ok else result.err)

It calls the `cody` command, found through CODY_CLI or PATH. If cody is missing or broken, and has
sent nothing yet, the call goes straight to the subscription, and `route` is "legacy".
"""

from __future__ import annotations

import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

_LONGEST = 1500  # seconds: the time limit of the highest effort
_GRACE = 60  # for cody to start, and to settle after its own limit
_PAYING = re.compile(
    r"ANTHROPIC_(\w*API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)|CODY_LEDGER_URL"
)
_LEGACY_FLAGS = (
    "-p",
    "--output-format",
    "json",
    "--restricted",
    "--safe-mode",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--tools",
    "",
)


@dataclasses.dataclass
class AskResult:
    ok: bool
    text: str = ""
    err: str | None = None
    route: str = "api"
    run_id: str | None = None
    cost_usd: float = 0
    usage: dict[str, Any] = dataclasses.field(default_factory=dict)
    limit: bool = False


def ask(
    prompt: str,
    system: str | None = None,
    model: str | None = None,
    effort: str | None = None,
    timeout: float | None = None,
    budget: float | str | None = None,
    caller: str = "",
    start_retries: int = 2,
) -> AskResult:
    """As `cody.ask`. A failure comes back as a result whose `ok` is false."""
    if not prompt.strip():
        return AskResult(False, err="The prompt is empty.")
    with tempfile.TemporaryDirectory(prefix="cody-ask-") as folder:
        system_file = Path(folder, "system.md")
        system_file.write_bytes((system or "").encode(errors="replace"))
        options = {
            "system-file": None if system is None else system_file,
            "model": model,
            "effort": effort,
            "timeout": timeout,
            "budget": budget,
            "caller": caller or None,
            "start-retries": start_retries,
        }
        limit = timeout or _LONGEST
        if result := _through_cody(prompt, options, Path(folder, "sent"), limit):
            return result
        flags = ["--model", model or "sonnet", "--effort", effort or "medium"]
        flags += ["--system-prompt-file", str(system_file)]
        return _legacy(prompt, flags, folder, limit, start_retries)


def _through_cody(
    prompt: str, options: dict[str, Any], sent: Path, limit: float
) -> AskResult | None:
    """None if cody is broken and has sent nothing, so that no prompt is ever paid for twice."""
    words = [f"--{name}={value}" for name, value in options.items() if value is not None]
    command = [_find("cody"), "ask", "--json", "--prompt-file=-", f"--sent-mark={sent}", *words]
    try:
        # It may try the subscription and then the credit, each within the limit.
        reply = _call(command, prompt, 2 * limit + _GRACE)
    except (OSError, subprocess.TimeoutExpired) as error:
        reply = {"error": str(error)}
    if "text" in reply:
        known = (field.name for field in dataclasses.fields(AskResult))
        return AskResult(**{name: reply[name] for name in known})
    if sent.exists() or reply.get("wrong_call"):
        return AskResult(False, err=reply.get("error"))
    return None


def _legacy(prompt: str, flags: list[str], folder: str, limit: float, retries: int) -> AskResult:
    env = {
        name: value
        for name, value in os.environ.items()
        if not _PAYING.fullmatch(name) and "sk-ant-api" not in value
    }
    prompt = " " + prompt if prompt.startswith("/") else prompt  # or it is taken for a command
    try:
        reply = _call([_find("claude"), *_LEGACY_FLAGS, *flags], prompt, limit, cwd=folder, env=env)
    except subprocess.TimeoutExpired:
        reply = {"error": f"It reached its time limit of {limit:g} s."}
    except OSError as error:
        if retries > 0:
            time.sleep(0.25)
            return _legacy(prompt, flags, folder, limit, retries - 1)
        reply = {"error": f"Neither cody nor claude can be started: {error}"}
    text = str(reply.get("result") or reply.get("error") or "")
    if reply.get("is_error", True):
        at_limit = reply.get("api_error") == "usage_limit_reached"
        return AskResult(False, err=text, route="legacy", limit=at_limit)
    return AskResult(True, text, route="legacy", usage=reply.get("usage") or {})


def _find(program: str) -> str:
    """A scheduled job has a short PATH, so the usual places are tried too."""
    places = [os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)]
    path = os.pathsep.join([*places, os.path.expanduser("~/.local/bin")])
    named = os.environ.get("CODY_CLI") if program == "cody" else None
    return named or shutil.which(program, path=path) or program


def _call(command: list[str], prompt: str, limit: float, **where: Any) -> dict[str, Any]:
    text = prompt.encode(errors="replace")
    done = subprocess.run(command, input=text, capture_output=True, timeout=limit, **where)
    try:
        return dict(json.loads(done.stdout))
    except (ValueError, TypeError):
        cause = done.stderr.decode(errors="replace").strip()[-500:]
        return {"error": cause or f"{command[0]} exited with {done.returncode}."}
