"""The queue: choosing, idling, a simulated month, and thirty tasks with the real `claude`."""

from __future__ import annotations

import contextlib
import math
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

from benchmarks.scenarios import new_scenario
from cody.base.core.money import USD
from cody.testing.api import Turn
from tests.backlog.simulation import Backlog, month
from tests.backlog.workers import writer
from tests.money.credit.account import Account, account_of
from tests.runs.scenario import billed, ending
from tests.support import ROOT, User, until

Row = tuple[str, float, float]
SEEDS = range(5)
GRANT = 200 * USD
IDLE_SECONDS = 65


@contextlib.contextmanager
def new_account() -> Iterator[Account]:
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder).resolve())
        with mock.patch.dict(os.environ, user.env, clear=True), account_of(user) as account:
            yield account


def choosing_time(tasks: int) -> float:
    with new_account() as account:
        ledger, backlog = account.open(), Backlog(account)
        for number in range(tasks):
            backlog.add(f"t{number:04}", priority=number % 3)
        times = []
        for _ in range(300):
            began = time.perf_counter()
            assert backlog.scheduler.next_entry(ledger.route()).run_id == "t0002"
            times.append(time.perf_counter() - began)
        return statistics.median(times)


def idle_share() -> float:
    with new_scenario() as scenario:
        runner = psutil.Process(scenario.start("queue", "run", "--watch").pid)
        until(lambda: scenario.json("queue", "list")["runner"])
        time.sleep(2)
        before = sum(runner.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        return (sum(runner.cpu_times()[:2]) - before) / IDLE_SECONDS


def simulated(seed: int, **terms: int) -> list[tuple[float, int, int]]:
    with new_account() as account:
        points = list(month(account, seed, **terms))
    assert all(balance >= floor for _, balance, floor in points)
    return points


def expiring(**terms: int) -> float:
    return max(simulated(seed, **terms)[-1][1] for seed in SEEDS) / GRANT * 100


def thirty_tasks() -> float:
    """Four at a time, under a runner that is killed. Returns the share of a total spent.

    Each spends 60% of its budget in one reply. Two more tasks take all that they are allowed.
    """

    def worker(body: dict[str, Any]) -> Turn:
        is_insatiable = "Write forever" in str(body["messages"][0])
        return writer(output_tokens=10**6 if is_insatiable else 60_000)(body)

    items = [
        f"- [ ] Write t{n}\n  cody: name=t{n}" + f" after=t{n - 6}" * (n >= 6) for n in range(30)
    ]
    items[::15] = [f"- [ ] Write forever {n}\n{items[n]}" for n in (0, 15)]
    with new_scenario() as scenario:
        scenario.script(*[worker] * 300)
        scenario.cody("queue", "add", "--budget", "1", input="\n".join(items))
        limits = ("queue", "run", "--jobs", "4", "--max-unreviewed", "0", "--total")
        first = scenario.start(*limits, "6")
        until(lambda: len(scenario.api.billed) >= 8, 300)
        first.kill()
        until(lambda: not scenario.json("status")["running"], 300)
        assert (spent := scenario.spent()) <= 6 * USD

        second = scenario.json(*limits, "5")
        assert second["stopped_because"] == "total"
        assert round(second["spent_usd"] * USD) == scenario.spent() - spent <= 5 * USD
        assert ending(scenario.start(*limits, "30"))[1]["stopped_because"] == "empty"
        assert scenario.spent() == billed(scenario.api)
        assert len(scenario.json("land", "--all")["landed"]) == 30
        assert {*scenario.repo.glob("t*.txt")} == {scenario.repo / f"t{n}.txt" for n in range(30)}
        return float(second["spent_usd"]) / 5


def measure() -> Iterator[Row]:
    yield "choosing among 1,000 tasks / among 10", choosing_time(1_000) / choosing_time(10), 2.0
    yield "an idle --watch, in percent of a core", idle_share() * 100, 1.0
    yield "percent of the grant that expires, worst of five months", expiring(), 3.0
    yield "the same with 20 unreviewed and two reviews a day", expiring(max_unreviewed=20), math.inf
    yield "the same with no backlog", expiring(tasks=0), math.inf
    yield "hungry workers' spending / --total", thirty_tasks(), 1.0


def plot() -> None:
    """Write the picture of docs/queue.md: `python -m benchmarks.backlog`."""
    spare, alone = simulated(0), simulated(0, tasks=0)

    def line(points: list[tuple[float, int, int]], column: int, look: str) -> str:
        places = [
            (50 + 560 * at / len(points), 230 - it[column] / USD) for at, it in enumerate(points)
        ]
        corners = (
            p
            for a, p, b in zip([(0, 0), *places], places, [*places[1:], (0, 0)], strict=False)
            if not a[1] == p[1] == b[1]
        )
        return f'<polyline points="{" ".join(f"{x:.0f},{y:.0f}" for x, y in corners)}" {look}/>'

    def text(x: float, y: float, words: str, colour: str = "#57606a") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" stroke="none">{words}</text>'

    def lost(points: list[tuple[float, int, int]], what: str, colour: str) -> str:
        left = points[-1][1] / USD
        return text(616, 234 - left, f"{what}: ${left:.0f} expires", colour)

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 830 260" fill="none" '
        'font-family="sans-serif" font-size="13" stroke-width="2">',
        '<rect width="830" height="260" fill="#fff"/>',
        '<path d="M50 30V230H610" stroke="#d0d7de" stroke-width="1"/>',
        *(text(10, 234 - amount, f"${amount}") for amount in (0, 100, 200)),
        *(text(50 + 560 * (day - 1) / 31, 250, f"day {day}") for day in (1, 10, 20, 30)),
        line(spare, 2, 'stroke="#cf222e" stroke-width="1" stroke-dasharray="4 3"'),
        text(58, 146, "floor", "#cf222e"),
        line(alone, 1, 'stroke="#8c959f"'),
        line(spare, 1, 'stroke="#0969da"'),
        lost(alone, "No backlog", "#57606a"),
        lost(spare, "Spare backlog", "#0969da"),
        "</svg>\n",
    ]
    (ROOT / "docs/images/month.svg").write_bytes("\n".join(parts).encode())


if __name__ == "__main__":
    plot()
