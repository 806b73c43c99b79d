"""The CPU time of the gate, the tail, Stop and the status line.

Each is the median of interleaved starts, children included. The other status lines need
`npm install --prefix .tools/rivals ccusage@20.0.24 ccstatusline@2.2.30`.
"""

from __future__ import annotations

import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from cody.core.clock import now
from cody.core.files import MB
from tests.session.host import ATTENDED, LAUNCHER, PAYLOADS, Host
from tests.support import TOOLS, User

ROUNDS = 25
BARE = "python -I -S -c pass"
RIVALS = TOOLS / "rivals" / "node_modules"
TASK = "Read src/parser.py and its tests, and fix the handling of empty lines. Do not push. " * 12
AGENT = {"subagent_type": "cody:worker-sonnet-high", "prompt": TASK}
# The hook, its payload, changes to it, and what shows that it did all its work.
HOOKS = {
    "gate": ("gate", "pre_tool_use_agent", {"tool_input": AGENT}, b"cody run"),
    "tail": ("tail", "user_prompt_submit", {}, b"36,606"),
    "Stop": ("tail", "stop", {"last_assistant_message": "It prints hello."}, b"36,606"),
    "status line": ("status_line", "statusline", {}, b"API $"),
}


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
        hold = host.ledger.books.add_hold(now(), "spent", charges, None)
        host.ledger.database.rows(
            """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
               INSERT INTO charges SELECT i, ? + i, ?, NULL, 'usage', '', 1, 0, i, 1, 1, 0, 0, 0
               FROM n""",
            *(charges, now() - charges - 60, hold.id),
        )
        host.ledger.books.add_settlement(now(), hold.id)
    host.output("status_line", "statusline")  # the session learns its window
    return host


def rival_commands() -> dict[str, list[str]]:
    node = shutil.which("node")
    if not node or not RIVALS.is_dir():
        print("ccusage and ccstatusline are not installed, and are left out.", file=sys.stderr)
        return {}
    usage = ["statusline", "--offline"]
    return {
        "ccusage": [node, str(RIVALS / ".bin" / "ccusage"), *usage],
        "ccstatusline": [node, str(RIVALS / ".bin" / "ccstatusline")],
    }


def medians(hosts: dict[str, Host]) -> dict[tuple[str, str], float]:
    usual = hosts["usual"]
    env = {**usual.user.env, **ATTENDED}
    (usual.user.home / ".claude" / "projects").mkdir(parents=True)
    starts = {(BARE, "usual"): ([sys.executable, "-I", "-S", "-c", "pass"], b"", env, b"")}
    for size, host in hosts.items():
        for name, (hook, payload, changes, proof) in HOOKS.items():
            given = host.payload(payload, **changes)
            starts[name, size] = ([*LAUNCHER, hook], given, {**host.user.env, **ATTENDED}, proof)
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
    rivals = [name for name in usual if name not in (BARE, *HOOKS)]
    return [
        *((f"{name}, against {BARE}", usual[name] / usual[BARE], 2.5) for name in HOOKS),
        *((f"{name} {large}", cpu[name, "large"] / usual[name], 1.2) for name in HOOKS),
        *((f"status line, against {n}", usual["status line"] / usual[n], 1.0) for n in rivals),
    ]


if __name__ == "__main__":
    for what, ratio, reach in measure():
        print(f"{ratio:5.2f} (at most {reach})  {what}")
