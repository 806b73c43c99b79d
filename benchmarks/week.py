"""Simulated weeks of a user's work: `python -m benchmarks.week [FIRST SEED] [WEEKS]`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from unittest import mock

from benchmarks.scenarios import new_scenario
from tests.forking import start_server
from tests.runs.week import live
from tests.support import User

STEPS = 60

if __name__ == "__main__":
    first, weeks = map(int, [*sys.argv[1:], *("0", "5")[len(sys.argv[1:]) :]])
    User.forks, outcomes = True, Counter[str]()
    start_server("tests.runs.week")
    for seed in range(first, first + weeks):
        with new_scenario() as scenario, mock.patch.dict(os.environ, scenario.user.env, clear=True):
            outcomes += live(scenario, seed, STEPS)
        print(f"Week {seed}: every promise held after each of {STEPS} steps", flush=True)
    print(dict(sorted(outcomes.items())))
