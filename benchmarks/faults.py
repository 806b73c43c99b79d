"""10,000 kills, 16 runs and 20 commits at once, and a flood. A broken promise ends it.

`python -m benchmarks.faults [--seed N] [--share 0.1] [PART]...`
"""

from __future__ import annotations

import argparse
import contextlib
import os
import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from unittest import mock

from benchmarks.scenarios import new_scenario
from tests.environment.registry import npm_project
from tests.forge.github import scripted_github
from tests.forking import start_server
from tests.landing.project import Project
from tests.points import Moments
from tests.runs import faults, step_faults
from tests.runs.faults import crowd
from tests.runs.scenario import MEND, Scenario, billed
from tests.support import User, bash, done
from tests.workers.codex import installed_codex

# Most go to the commands that write the user's files, which are also the quickest.
KILLS = {"apply": 5_200, "land": 1_400, "rebase": 1_100, "migration": 900, "pr": 400}
KILLS |= {"supervisor": 250, "worker": 50, "runner": 50, "setup": 50}
KILLS |= {"proof": 200, "review": 200, "lock": 50, "codex": 150}
POINTS = {
    "apply": faults.APPLY_POINTS,
    "land": faults.LAND_POINTS,
    "rebase": faults.REBASE_POINTS,
    "migration": {"migration.made": 1},
    "pr": step_faults.PR_POINTS,
    "runner": {"queue.chosen": 2, "queue.started": 2},
    "setup": {"setup.cleared": 1, "setup.ran": 1},
    "proof": step_faults.PROOF_POINTS,
    "review": step_faults.REVIEW_POINTS,
    "lock": step_faults.LOCK_POINTS,
    "codex": step_faults.CODEX_POINTS,
}
AT_ANY_MOMENT = ("apply", "land", "rebase", "migration", "pr", "review", "codex")
SHARE_AT_POINTS = 0.25  # for those; a named point gives the same state each time
KILLS_A_USER = 100  # so that the checks, which read the whole ledger, stay quick
Kill = Callable[[], str]


def in_a_run(scenario: Scenario, chance: random.Random, victim: str) -> Kill:
    window = {"supervisor": 2.5, "worker": 1.5}[victim]
    return lambda: faults.kill_in_a_run(scenario, victim, chance.uniform(0, window)) or "not begun"


def in_a_step(what: str, kill: Callable[..., object], chance: random.Random) -> Kill:
    points, moments = POINTS[what], Moments(chance)

    def once() -> str:
        while what in AT_ANY_MOMENT and chance.random() > SHARE_AT_POINTS:
            outcome = kill(moments, 1)
            if not moments.missed:
                return str(outcome)
        point = chance.choice([*points])
        return str(kill(point, chance.randint(1, points[point])))

    return once


def killer(what: str, scenario: Scenario, stack: contextlib.ExitStack) -> Callable[..., object]:
    """The function that kills once at a point, and checks what is left."""
    user, shop = scenario.user, Project(scenario.user, scenario.repo)
    stack.enter_context(shop.client)
    if what == "apply":
        return faults.LargePatch(scenario).kill_next_verb
    if what == "pr":
        github = stack.enter_context(scripted_github(user))
        os.environ.update(user.env)
        github.host("acme/shop", shop.root)
        return partial(step_faults.kill_in_a_pull_request, shop, github)
    if what == "codex":
        server = stack.enter_context(installed_codex(user, scenario.repo))
        return partial(step_faults.kill_in_a_codex_run, scenario, server)
    if what == "lock":
        stack.enter_context(npm_project(user, scenario.repo))
    return {
        "rebase": partial(faults.kill_in_a_rebase, shop),
        "land": partial(faults.kill_in_a_landing, shop),
        "runner": partial(faults.kill_the_runner, scenario),
        "setup": lambda point, _: faults.kill_in_setup(scenario, point),
        "migration": partial(faults.kill_in_a_migration, user),
        "proof": partial(step_faults.kill_in_a_proof, scenario),
        "review": partial(step_faults.kill_in_a_review, scenario, shop),
        "lock": partial(step_faults.kill_in_a_locking, scenario),
    }[what]


@contextlib.contextmanager
def kills_of(what: str, chance: random.Random) -> Iterator[Kill]:
    with contextlib.ExitStack() as stack:
        scenario = stack.enter_context(new_scenario())
        stack.enter_context(mock.patch.dict(os.environ, scenario.user.env, clear=True))
        if what in POINTS:
            yield in_a_step(what, killer(what, scenario, stack), chance)
        else:
            yield in_a_run(scenario, chance, what)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(KILLS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=1, help="of each part's kills")
    options = parser.parse_args()
    User.forks = True  # nothing is timed here
    start_server("tests.runs.step_faults", "tests.forge.github", "tests.landing.project")
    for what in options.parts or KILLS:
        wanted, chance = round(KILLS[what] * options.share), random.Random(options.seed)
        left = Counter[str]()
        while missing := wanted - left.total():
            with kills_of(what, chance) as kill:
                left.update(kill() for _ in range(min(missing, KILLS_A_USER)))
        print(f"{wanted} kills, {what}: {dict(left)}", flush=True)
    if not options.parts:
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
    main()
