"""The CPU time of `cody status`: the median of interleaved starts."""

from __future__ import annotations

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.hooks import BARE, cpu_seconds
from benchmarks.ledger import used_ledger
from tests.support import User

ROUNDS = 25
LEDGERS = {"a thousand": 1_000, "a million": 1_000_000}


def measure() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        starts = {
            BARE: ([sys.executable, "-I", "-S", "-c", "pass"], b"", User(Path(folder)).env, b"")
        }
        for name, charges in LEDGERS.items():
            user = User(Path(folder, name))
            used_ledger(user, charges).close()
            starts[name] = ([sys.executable, "-I", "-m", "cody", "status"], b"", user.env, b"pace")
        rounds = [{name: cpu_seconds(*starts[name]) for name in starts} for _ in range(ROUNDS)]
    cpu = {name: statistics.median(each[name] for each in rounds) for name in starts}
    return [
        (f"cody status with {name} charges, against {BARE}", cpu[name] / cpu[BARE], 15.0)
        for name in LEDGERS
    ]
