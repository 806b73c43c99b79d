"""A ledger on PostgreSQL: a run against one on SQLite, and admission against the ledger's size.

The server flushes each commit to disk. A relay adds the round trip, to every reply and to the
opening of a connection. Times are by the wall clock, since most of the work is the server's.
"""

from __future__ import annotations

import contextlib
import math
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.running import LOOK, Row
from benchmarks.scenarios import new_scenario
from cody.base.core.clock import DAY, now
from cody.base.core.money import USD
from tests.money.credit.postgres import Postgres, Wire
from tests.money.credit.team import Machine, Team
from tests.runs.scenario import MEND, Scenario
from tests.support import done

ROUND_TRIP = 0.05
RUNS, ADMISSIONS = 5, 100
DAYS, CHARGES_OF_A_RUN, MEMBERS = 25, 50, 8


def measure() -> list[Row]:
    with contextlib.closing(Postgres("fsync=on")) as postgres:
        return [*long_run(postgres), *admission(postgres), *throughput(postgres)]


@contextlib.contextmanager
def new_team(postgres: Postgres) -> Iterator[Team]:
    with new_scenario() as scenario, contextlib.closing(Team(postgres, scenario.user)) as team:
        yield team


def connect(team: Team, machine: Machine, round_trip: float) -> None:
    port = Wire(team.postgres.port, round_trip).port if round_trip else None
    machine.client.connect(team.postgres.url(team.database, port), machine.name)


def long_run(postgres: Postgres) -> Iterator[Row]:
    def seconds(scenario: Scenario) -> float:
        began = time.perf_counter()
        scenario.run(*[LOOK] * 98, MEND, done())
        return time.perf_counter() - began

    with new_team(postgres) as team, new_scenario() as shared, new_scenario() as alone:
        connect(team, team.machine("far", user=shared.user, connected=False), ROUND_TRIP)
        ratio = statistics.median(seconds(shared) / seconds(alone) for _ in range(RUNS))
    yield "a run of 100 requests, 50 ms from its ledger / on SQLite", ratio, 1.2


def used_ledger(team: Team, charges: int) -> Machine:
    """With that many charges of $0.00005 by `MEMBERS` members, over the last `DAYS` days."""
    start, end = (time.strftime("%Y-%m-%d", time.gmtime(now() + n * DAY)) for n in (-DAYS - 2, 5))
    cycle = f'{{ mode = "fixed", start_at = {start}, expires_at = {end} }}'
    credit = f'grant_usd = 200\ntimezone = "Asia/Kolkata"\ncycle = {cycle}'
    machine = team.machine("m0", credit, connected=False)
    connect(team, machine, 0)
    machine.client.allow("m0", 100)
    runs, first = charges // CHARGES_OF_A_RUN, now() - DAYS * DAY
    hold = f"(i - 1) / {CHARGES_OF_A_RUN} + 1"

    def fill(table: str, count: int, values: str) -> str:
        at = f"{first} + i * {DAYS * DAY / count}"
        return (
            f"INSERT INTO {table} SELECT i, {at}, {values} FROM generate_series(1::int8, {count}) i"
        )

    statements = (
        "SET search_path = cody; SET session_replication_role = replica",  # without triggers
        fill("holds", runs, f"i, {USD}, NULL, 'm' || i % {MEMBERS}, '', '', '', i"),
        fill("reservations", charges, f"{hold}, '', {USD}, i"),
        fill("charges", charges, f"{hold}, i, 'usage', '', 50000, 0, i * 50000, 0, 5, 0, 0, 0"),
        fill("settlements", runs, f"50000 * {CHARGES_OF_A_RUN}, {charges}"),
        """INSERT INTO hours SELECT floor(c.at / 3600), member, sum(c.amount), 0
           FROM charges c JOIN holds h ON h.id = hold_id GROUP BY 1, 2; ANALYZE""",
    )
    team.postgres.execute(team.database, ";".join(statements))
    assert machine.ledger.standing()["balance"] == 200 * USD - charges * 50_000
    return machine


def seconds_to_admit(machine: Machine) -> float:
    began = time.perf_counter()
    hold = machine.spender(1).hold
    seconds = time.perf_counter() - began
    machine.ledger.settle(hold.run_id)
    return seconds


def admission(postgres: Postgres) -> Iterator[Row]:
    with new_team(postgres) as one, new_team(postgres) as other:
        large, small = used_ledger(one, 1_000_000), used_ledger(other, 1_000)
        ratios = (seconds_to_admit(large) / seconds_to_admit(small) for _ in range(ADMISSIONS))
        yield "admission with a million charges / with a thousand", statistics.median(ratios), 2


def throughput(postgres: Postgres) -> Iterator[Row]:
    """Each admission is followed by its settlement, which takes the same lock."""
    for round_trip in (0, ROUND_TRIP):
        with new_team(postgres) as team:
            machines = [team.machine(f"m{n}", connected=False) for n in range(MEMBERS)]
            for machine in machines:
                connect(team, machine, round_trip)
            began = time.perf_counter()
            with ThreadPoolExecutor(MEMBERS) as pool:
                list(pool.map(lambda it: [seconds_to_admit(it) for _ in range(10)], machines))
            rate = MEMBERS * 10 / (time.perf_counter() - began)
        yield f"admissions a second by 8 machines, {round_trip * 1000:g} ms away", rate, math.inf
