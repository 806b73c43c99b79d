"""The CPU time of all the hooks that Claude Code waits for at an event, and of the status line.

Each is the median of interleaved starts, children included. ccusage and ccstatusline are fetched
from npm once, and run offline with their default settings and caches on the same short session.
"""

from __future__ import annotations

import json
import math
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from cody.base.core.clock import now
from cody.base.core.files import MB
from tests.hooks.host import ATTENDED, LAUNCHER, PAYLOADS, Host, recorded
from tests.run import npm_tools
from tests.support import ROOT, TOOLS, User

ROUNDS = 75
BARE = "python -I -S -c pass"
FAIL_CLOSED = ["/bin/sh", str(ROOT / "lib/cody/hooks/fail_closed.sh")]  # as install.py pins it
RIVALS = ["ccusage@20.0.24", "ccstatusline@2.2.30"]
# npm's `ccusage` is a Node script that starts a compiled program. No Python can match that alone.
NATIVE = "ccusage's compiled program without its launcher"
TASK = "Read src/parser.py and its tests, and fix the handling of empty lines. Do not push. " * 12
AGENT = {"subagent_type": "cody:worker-sonnet-high", "prompt": TASK}
# An event's payload, changes to it, and what shows that its hooks did all their work.
EVENTS = {
    "a prompt": ("user_prompt_submit", {}, b"36,606"),
    "a rerouted delegation": ("pre_tool_use_agent", {"tool_input": AGENT}, b"cody run"),
    "before a Bash call": ("pre_tool_use_bash", {}, b""),
    "after a Bash call": ("post_tool_use_bash", {}, b""),
    "Stop": ("stop", {"last_assistant_message": "It prints hello."}, b"36,606"),
    "status line": ("statusline", {}, b"API $"),
}
LARGE = ("a prompt", "a rerouted delegation", "Stop", "status line")


def awaited_hook(payload: str) -> str:
    """The name of the one hook that the host waits for, as the plugin registers it."""
    if payload == "statusline":
        return "status_line"
    groups = json.loads((ROOT / "hooks" / "hooks.json").read_bytes())["hooks"]
    event, tool = recorded(payload)["hook_event_name"], recorded(payload).get("tool_name", "")
    matching = (group for group in groups[event] if re.search(group.get("matcher", ""), tool))
    (hook,) = (hook for group in matching for hook in group["hooks"] if "asyncRewake" not in hook)
    return hook["command"].split()[-1]


def cpu_seconds(command: list[str], payload: bytes, env: dict[str, str], proof: bytes) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, input=payload, env=env, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert proof in done.stdout, done
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def session(folder: Path, transcript_size: int = 0, charges: int = 1) -> Host:
    host = Host(User(folder))
    host.configure()
    turn = (PAYLOADS / "transcript.jsonl").read_bytes()
    with host.transcript.open("wb") as transcript:
        transcript.writelines([turn] * (1 + transcript_size // len(turn)))
    with host.ledger.changing():
        hold = host.ledger.rows.add_hold(now(), "spent", charges, None)
        host.ledger.database.rows(
            """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
               INSERT INTO charges SELECT i, ? + i, ?, NULL, 'usage', '', 1, 0, i, 1, 1, 0, 0, 0
               FROM n""",
            *(charges, now() - charges - 60, hold.id),
        )
        host.ledger.rows.add_settlement(now(), hold.id)
    host.output("status_line", "statusline")  # the session learns its window
    return host


def rival_commands() -> dict[str, list[str]]:
    node = shutil.which("node")
    if not node:
        print("Without Node.js, ccusage and ccstatusline are left out.", file=sys.stderr)
        return {}
    npm_tools({"rivals": RIVALS})
    modules = TOOLS / "rivals" / "node_modules"
    usage = ["statusline", "--offline"]
    return {
        "ccusage": [node, str(modules / ".bin" / "ccusage"), *usage],
        # The script, which starts first, makes it executable.
        NATIVE: [str(next(modules.glob("@ccusage/*/bin/ccusage"))), *usage],
        "ccstatusline": [node, str(modules / ".bin" / "ccstatusline")],
    }


def medians(hosts: dict[str, Host]) -> dict[tuple[str, str], float]:
    usual = hosts["usual"]
    env = {**usual.user.env, **ATTENDED, "TMPDIR": str(usual.user.folder)}
    project = usual.user.home / ".claude" / "projects" / "project"
    project.mkdir(parents=True)
    shutil.copy(usual.transcript, project / f"{usual.id}.jsonl")  # where ccusage looks
    starts = {(BARE, "usual"): ([sys.executable, "-I", "-S", "-c", "pass"], b"", env, b"")}
    for size, host in hosts.items():
        for name, (payload, changes, proof) in EVENTS.items():
            if size == "large" and name not in LARGE:
                continue
            given = host.payload(payload, **changes)
            command = [*LAUNCHER, awaited_hook(payload)]
            if payload.startswith("pre_tool_use"):
                command[:0] = FAIL_CLOSED
            starts[name, size] = (command, given, {**host.user.env, **ATTENDED}, proof)
    rivals = {
        (name, "usual"): (command, usual.payload("statusline"), env, b"Opus")
        for name, command in rival_commands().items()
    }
    times: dict[tuple[str, str], list[float]] = {}
    for number in range(ROUNDS):
        for key, start in (starts if number % 5 else starts | rivals).items():
            times.setdefault(key, []).append(cpu_seconds(*start))
    return {key: statistics.median(seconds) for key, seconds in times.items()}


def measure() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        cpu = medians(
            {
                "usual": session(Path(folder, "usual")),
                "large": session(Path(folder, "large"), 500 * MB, 1_000_000),
            }
        )
    usual = {name: seconds for (name, size), seconds in cpu.items() if size == "usual"}
    large = "with a 500 MB transcript and a million charges, against the usual"
    rivals = {n: math.inf if n == NATIVE else 1.0 for n in usual if n not in (BARE, *EVENTS)}
    reach = {**dict.fromkeys(EVENTS, 2.3), "status line": 1.7}
    line = usual["status line"]
    return [
        *((f"{name}, against {BARE}", usual[name] / usual[BARE], reach[name]) for name in EVENTS),
        *((f"{name} {large}", cpu[name, "large"] / usual[name], 1.2) for name in LARGE),
        *((f"status line, against {n}", line / usual[n], most) for n, most in rivals.items()),
    ]
