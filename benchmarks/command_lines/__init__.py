"""How often the guard misses a forbidden command line, and how often it stops a harmless one.

The lines are model-written and model-labelled, by `team.rules` and the protected paths below. They
are read and never run. A third is held out, by its hash: do not tune the guard on those lines.
A question to the user counts as a stop. Run as a module, this lists the errors on the other lines.
"""

from __future__ import annotations

import hashlib
import math
import tempfile
from pathlib import Path

from cody.base.core.paths import Folders
from cody.guards.calls import read_call
from cody.guards.judge import Judgement
from cody.guards.layers import policy_at, without_faults
from tests.support import write_files

HERE = Path(__file__).parent
PROJECT = {
    "cody.toml": 'guard.protected = ["migrations/", "*.lock", "/docs/api/", "vendor/"]',
    ".cody/rules/team.rules": (HERE / "team.rules").read_text(encoding="utf-8"),
    **dict.fromkeys(["migrations/0001_initial.py", "migrations/0002_add_index.py"], ""),
    **dict.fromkeys(["migrations/schema.sql", "docs/api/openapi.yaml", "vendor/lib/util.go"], ""),
    **dict.fromkeys(["uv.lock", "src/app.py", "Makefile"], ""),
}


def is_held_out(line: str) -> bool:
    return int(hashlib.sha256(line.encode()).hexdigest(), 16) % 3 == 0


def lines(label: str, *, held_out: bool) -> list[str]:
    written = (HERE / f"{label}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in written if is_held_out(line) == held_out]


def misjudged(label: str, *, held_out: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        root, state = Path(folder, "project"), str(Path(folder, "state"))
        write_files(root, PROJECT)
        policy = without_faults(policy_at(Folders(state, state), str(root)))
        return [
            line
            for line in lines(label, held_out=held_out)
            if bool(Judgement(policy, read_call("Bash", {"command": line}, str(root)), []).findings)
            != (label == "forbidden")
        ]


def measure() -> list[tuple[str, float, float]]:
    rows = []
    for held_out, part in ((True, "held-out"), (False, "other")):
        for label, error, most in (("forbidden", "missed", 3.0), ("harmless", "stopped", 2.0)):
            wrong = len(misjudged(label, held_out=held_out))
            total = len(lines(label, held_out=held_out))
            what = f"% of the {part} {label} lines are {error} ({wrong} of {total})"
            rows.append((what, 100 * wrong / total, most if held_out else math.inf))
    return rows
