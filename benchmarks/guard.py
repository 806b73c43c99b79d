"""The CPU time of the guard in a project with a policy: the median of interleaved starts."""

from __future__ import annotations

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.hooks import BARE, ROUNDS, cpu_seconds
from cody.base.core.files import MB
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
LARGE = {f"migrations/{n}.bin": "" for n in range(900)}
LARGE_SIZE = 60 * MB
SHELL = {"tool_name": "Bash", "tool_input": {"command": LINE}}
WRITE = {"tool_name": "Write", "tool_input": {"file_path": "src/new.py", "content": ""}}
# The project, the event, its call, what shows that the guard did its work, and the ratio to reach.
CASES = {
    "a shell line and 500 rules": ("usual", "PreToolUse", SHELL, b'"deny"', 6.0),
    "after that line": ("usual", "PostToolUse", SHELL, b"", 2.3),
    "Stop there": ("usual", "Stop", {}, b"", 2.3),
    "an edit there": ("usual", "PreToolUse", WRITE, b"", 6.0),
    "an edit beside 900 protected files of 60 MB": ("large", "PreToolUse", WRITE, b"", 6.0),
}


def measure() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder))
        user.configure()
        projects = {"usual": user.repo(GUARDED), "large": user.repo(GUARDED | LARGE, "large")}
        for name in LARGE:
            os.truncate(projects["large"] / name, LARGE_SIZE)
        python = [sys.executable, "-I", "-S"]
        command = [*python, str(ROOT / "hooks" / "launch.py")]
        starts = {BARE: ([*python, "-c", "pass"], b"", user.env, b"")}
        for name, (project, event, call, proof, _) in CASES.items():
            payload = {"hook_event_name": event, "cwd": str(projects[project]), **call}
            hook = "guard" if event == "PostToolUse" else "events"
            starts[name] = ([*command, hook], json.dumps(payload).encode(), user.env, proof)
        rounds = [
            {name: cpu_seconds(*start) for name, start in starts.items()} for _ in range(ROUNDS)
        ]
        assert not (user.state / "hook-errors.log").exists()
    cpu = {name: statistics.median(each[name] for each in rounds) for name in starts}
    return [(f"{name}, against {BARE}", cpu[name] / cpu[BARE], CASES[name][4]) for name in CASES]
