"""200 kills, 16 runs at once, and a flood. A broken promise ends it."""

from __future__ import annotations

import random
import sys
from collections import Counter

from benchmarks.scenarios import new_scenario
from tests.runs.faults import APPLY_POINTS, LargePatch, crowd, kill_in_a_run
from tests.runs.scenario import MEND, billed
from tests.support import bash, done

KILLS = 50  # of each of the supervisor and the worker, and about as many of apply and of undo


def main(seed: int) -> None:
    chance = random.Random(seed)
    for victim, window in (("supervisor", 2.5), ("worker", 1.5)):
        with new_scenario() as scenario:
            left = Counter(
                kill_in_a_run(scenario, victim, chance.uniform(0, window)) or "not begun"
                for _ in range(KILLS)
            )
        print(f"{KILLS} kills of the {victim}: {dict(left)}", flush=True)
    with new_scenario() as scenario:
        patch = LargePatch(scenario)
        left = Counter(
            " ".join(patch.kill_next_verb(point, chance.randint(1, visits)))
            for point, visits in chance.choices(list(APPLY_POINTS.items()), k=2 * KILLS)
        )
    print(f"{2 * KILLS} kills of apply and undo: {dict(left)}", flush=True)
    with new_scenario() as scenario:
        crowd(scenario, 16)
    print("16 runs at once: each has its patch, and the ledger equals the bill", flush=True)
    with new_scenario() as scenario:
        flood = "head -c 1000000000 /dev/zero | tr '\\0' x"
        run = scenario.run(MEND, bash(flood), done(), flags=("--test", flood))
        assert (run["status"], scenario.spent()) == ("ready", billed(scenario.api))
    print("A worker and a test that print 1 GB each: the run ends as usual")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
