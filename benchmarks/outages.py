"""Real runs on a shared ledger, with the server killed and the connection cut at every step.

`python -m benchmarks.outages [STEP]...` stops at the first broken promise.
"""

from __future__ import annotations

import contextlib
import itertools
import sys
import time

from benchmarks.scenarios import new_scenario
from tests.money.credit.postgres import Postgres
from tests.money.credit.team import Team
from tests.runs.outages import STEPS, assert_equals_the_bill, run_through_an_outage


def main(steps: list[str]) -> None:
    with (
        contextlib.closing(Postgres("fsync=on")) as postgres,
        new_scenario() as scenario,
        contextlib.closing(Team(postgres, scenario.user)) as team,
    ):
        machine, other = team.machine("runner", user=scenario.user), team.machine("other")
        for step, killed, delivered in itertools.product(steps, (False, True), (False, True)):
            run_through_an_outage(
                scenario, machine, postgres, step, delivered=delivered, killed=killed
            )
            assert_equals_the_bill(scenario, other)
            fault = "server killed" if killed else "connection cut"
            moment = "its reply" if delivered else "it arrives"
            print(f"{step}: {fault} before {moment}; the ledger equals the bill", flush=True)
        machine.wire.state, began = "silent", time.perf_counter()
        assert scenario.run(expect=3)["reason"] == "away"
        print(f"a server that never replies: exit 3 after {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main(sys.argv[1:] or list(STEPS))
