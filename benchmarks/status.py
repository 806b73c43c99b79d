"""The CPU time of the commands that only read: the median of interleaved starts."""

from __future__ import annotations

import math
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.hooks import BARE, cpu_seconds
from benchmarks.ledger import used_ledger
from tests.support import CODY, User

ROUNDS = 25
TARGET = 10.0
VERBS = {"status": b"pace", "runs": b"applied", "questions": b"No ", "--help": b"Every day"}
LIBRARIES = "import click, dataclasses, json, sqlite3\n"
ONE_MODEL = "import pydantic\nclass Model(pydantic.BaseModel): field: int"
FLOORS = {
    "importing click and SQLite": LIBRARIES,
    "that, and one pydantic model": LIBRARIES + ONE_MODEL,
}


def measure() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        user, busy = User(Path(folder, "usual")), User(Path(folder, "busy"))
        for owner, charges in ((user, 1_000), (busy, 1_000_000)):
            with used_ledger(owner, charges) as services:
                services.publish()
        starts = {BARE: ([sys.executable, "-I", "-S", "-c", "pass"], b"", user.env, b"")}
        for verb, printed in VERBS.items():
            starts[f"cody {verb}"] = ([*CODY, verb], b"", user.env, printed)
        starts["cody status with a million charges"] = ([*CODY, "status"], b"", busy.env, b"pace")
        for name, program in FLOORS.items():
            starts[name] = ([sys.executable, "-I", "-c", program], b"", user.env, b"")
        rounds = [{name: cpu_seconds(*starts[name]) for name in starts} for _ in range(ROUNDS)]
    cpu = {name: statistics.median(each[name] for each in rounds) for name in starts}
    bare = cpu.pop(BARE)
    return [
        (f"{name} / {BARE}", seconds / bare, math.inf if name in FLOORS else TARGET)
        for name, seconds in cpu.items()
    ]
