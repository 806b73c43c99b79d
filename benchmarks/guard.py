"""The CPU time of the guard on one shell call: the median of interleaved starts."""

from __future__ import annotations

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.hooks import BARE, ROUNDS, cpu_seconds
from tests.support import ROOT, User

LINE = "cd src && A=1 tool7 build --fast 2>&1 | tee build.log; git -C .. push origin main"
RULES = "".join(
    f'prefix_rule(["tool{n}", ["deploy", "drop"]], "forbidden", justification = "Reason {n}.")\n'
    for n in range(499)
)
GUARDED = {
    "cody.toml": 'guard.protected = ["migrations/"]',
    ".cody/guarded": "",
    ".cody/rules/many.rules": RULES + 'prefix_rule(["git", "push"], "forbidden")',
    **{f"migrations/{n}.sql": "" for n in range(20)},
    **{f"src/part{n}/app.py": "" for n in range(50)},
}
# The project's files, what shows that the guard did all its work, and the ratio to reach.
CASES = {
    "guard with nothing to guard": ({}, b"", 2.3),
    "guard on a shell line and 500 rules": (GUARDED, b'"deny"', 6.0),
}


def measure() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder))
        user.configure()
        python = [sys.executable, "-I", "-S"]
        starts = {BARE: ([*python, "-c", "pass"], b"", user.env, b"")}
        for name, (files, proof, _) in CASES.items():
            call = {"tool_name": "Bash", "tool_input": {"command": LINE}}
            place = {"hook_event_name": "PreToolUse", "cwd": str(user.repo(files, name))}
            command = [*python, str(ROOT / "hooks" / "launch.py"), "events"]
            starts[name] = (command, json.dumps(place | call).encode(), user.env, proof)
        rounds = [
            {name: cpu_seconds(*start) for name, start in starts.items()} for _ in range(ROUNDS)
        ]
        assert not (user.state / "hook-errors.log").exists()
    cpu = {name: statistics.median(each[name] for each in rounds) for name in starts}
    return [(f"{name}, against {BARE}", cpu[name] / cpu[BARE], CASES[name][2]) for name in CASES]
