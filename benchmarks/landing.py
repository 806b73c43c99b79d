"""Landing 20 patches: how often the tests run, and the time against one patch after another."""

from __future__ import annotations

import os
import statistics
from collections.abc import Iterator
from unittest import mock

from benchmarks.copying import make_repository, seconds
from benchmarks.scenarios import new_scenario
from tests.landing.project import Project

PATCHES = 20
TEST = "! grep -qs bad new*"


def test_runs(shop: Project, bad: int | None) -> int:
    texts = ["bad" if number == bad else "good" for number in range(PATCHES)]
    names = [shop.finish({f"new{number}": it}, test=TEST) for number, it in enumerate(texts)]
    landing = shop.client.land(names, dry_run=True)
    assert [it.run_id for it in landing.left] == ([] if bad is None else [names[bad]])
    return landing.test_runs


def time_ratio(shop: Project, round_number: int) -> float:
    """The user has edited each patch's file meanwhile. Both ways go through the client."""

    def drifted(label: str) -> list[str]:
        files = [f"package1/module20/file{400 + number}.py" for number in range(PATCHES)]
        texts = {name: (shop.root / name).read_text() for name in files}
        names = [shop.finish({it: f"{texts[it]}# {label}\n"}, test="true") for it in files]
        for name, text in texts.items():
            (shop.root / name).write_text(f"# mine, {label}\n{text}")
        return names

    first = drifted(f"together {round_number}")
    together = seconds(lambda: shop.client.land(first))
    second = drifted(f"in turn {round_number}")
    in_turn = seconds(lambda: [shop.client.apply(shop.client.rebase(it).run_id) for it in second])
    assert set(shop.status(*first, *second)) == {"applied"}
    return together / in_turn


def measure() -> Iterator[tuple[str, float, float]]:
    with new_scenario() as scenario, mock.patch.dict(os.environ, scenario.user.env, clear=True):
        small = Project(scenario.user, scenario.repo)
        large = Project(scenario.user, make_repository(scenario.user.folder, 4_000))
        with small.client, large.client:
            yield "test runs for 20 good patches", test_runs(small, None), 2
            worst = max(test_runs(small, bad) for bad in (0, 7, 13, PATCHES - 1))
            yield "test runs with one bad patch, worst of four places", worst, 8
            ratio = statistics.median(time_ratio(large, number) for number in range(3))
            yield "landing 20 patches on 4,000 files / 20 times rebase and apply", ratio, 0.25
