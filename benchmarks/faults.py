"""1,000 kills, 16 runs and 20 commits at once, and a flood. A broken promise ends it."""

from __future__ import annotations

import contextlib
import os
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from unittest import mock

from benchmarks.scenarios import new_scenario
from tests.landing.project import Project
from tests.runs import faults
from tests.runs.faults import crowd
from tests.runs.scenario import MEND, Scenario, billed
from tests.support import User, bash, done

KILLS = {"supervisor": 100, "worker": 50, "apply": 350, "land": 250, "rebase": 150}
KILLS |= {"runner": 40, "setup": 30, "migration": 30}
RUNNER_POINTS = {"queue.chosen": 2, "queue.started": 2}
SETUP_POINTS = {"setup.cleared": 1, "setup.ran": 1}
MIGRATION_POINTS = {"migration.made": 1}
Kill = Callable[[], str]


def at_random_moments(scenario: Scenario, chance: random.Random, victim: str) -> Kill:
    window = {"supervisor": 2.5, "worker": 1.5}[victim]
    return lambda: faults.kill_in_a_run(scenario, victim, chance.uniform(0, window)) or "not begun"


def at_named_points(
    kill: Callable[..., object], points: dict[str, int], chance: random.Random
) -> Kill:
    def once() -> str:
        point = chance.choice([*points])
        return str(kill(point, chance.randint(1, points[point])))

    return once


@contextlib.contextmanager
def kills_of(what: str, chance: random.Random) -> Iterator[Kill]:
    with new_scenario() as scenario, mock.patch.dict(os.environ, scenario.user.env, clear=True):
        shop = Project(scenario.user, scenario.repo)
        named = {
            "rebase": (partial(faults.kill_in_a_rebase, shop), faults.REBASE_POINTS),
            "land": (partial(faults.kill_in_a_landing, shop), faults.LAND_POINTS),
            "runner": (partial(faults.kill_the_runner, scenario), RUNNER_POINTS),
            "setup": (lambda point, _: faults.kill_in_setup(scenario, point), SETUP_POINTS),
            "migration": (partial(faults.kill_in_a_migration, scenario.user), MIGRATION_POINTS),
        }
        if what == "apply":
            named[what] = faults.LargePatch(scenario).kill_next_verb, faults.APPLY_POINTS
        with shop.client:
            if what in named:
                yield at_named_points(*named[what], chance)
            else:
                yield at_random_moments(scenario, chance, what)


def main(seed: int, parts: list[str]) -> None:
    User.forks = True  # nothing is timed here
    for what in parts or KILLS:
        with kills_of(what, random.Random(seed)) as kill:
            left = Counter(kill() for _ in range(KILLS[what]))
        print(f"{KILLS[what]} kills, {what}: {dict(left)}", flush=True)
    if not parts:
        commits_at_once()
        crowd_and_flood()


def commits_at_once() -> None:
    with new_scenario() as scenario, mock.patch.dict(os.environ, scenario.user.env, clear=True):
        shop = Project(scenario.user, scenario.repo)
        for _ in range(5):
            faults.commit_at_once(shop, 20)
    print("5 rounds of 20 applies and landings at once: each commit holds its own file", flush=True)


def crowd_and_flood() -> None:
    with new_scenario() as scenario:
        crowd(scenario, 16)
    print("16 runs at once: each has its patch, and the ledger equals the bill", flush=True)
    with new_scenario() as scenario:
        flood = "head -c 1000000000 /dev/zero | tr '\\0' x"
        run = scenario.run(MEND, bash(flood), done(), flags=("--test", flood))
        assert (run["status"], scenario.spent()) == ("ready", billed(scenario.api))
    print("A worker and a test that print 1 GB each: the run ends as usual")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0, sys.argv[2:])
