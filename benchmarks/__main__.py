"""Prints every ratio, or those of the named parts: `python -m benchmarks [PART]...`."""

from __future__ import annotations

import importlib
import math
import sys

PARTS = (
    "hooks",
    "guard",
    "command_lines",
    "copying",
    "disk",
    "history",
    "running",
    "status",
    "landing",
    "backlog",
    "page",
    "ledger",
    "shared",
)

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {', '.join(unknown)}. Use {', '.join(PARTS)}.")
for part in sys.argv[1:] or PARTS:
    for what, ratio, target in importlib.import_module(f"benchmarks.{part}").measure():
        verdict = f"at most {target:g}{'' if ratio <= target else ', MISSED'}"
        print(f"{ratio:6.2f}  {verdict if target < math.inf else '':<22}{what}", flush=True)
