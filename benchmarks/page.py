"""The review page in Chromium, with 200 runs and a diff of 5,000 lines."""

from __future__ import annotations

import os
import statistics
from collections.abc import Iterator
from unittest import mock

from benchmarks.scenarios import new_scenario
from tests.app.report.chromium import Tab, started_chromium
from tests.landing.project import Project
from tests.web.served import served

LINE = "def function_{0}(value):  # one of many\n    return [value * {0} for _ in 'ab']\n"
# Until the frame after the work has been drawn.
TIMED = """(async () => {
  const began = performance.now();
  await (%s);
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return performance.now() - began;
})()"""
OPEN = "inTurn(() => (panes.clear(), showPane()))"
KEY = "Promise.resolve(KEYS.KeyV())"


def milliseconds(tab: Tab, work: str) -> float:
    timed = {"expression": TIMED % work, "awaitPromise": True}
    return statistics.median(
        tab.call("Runtime.evaluate", **timed)["result"]["value"] for _ in range(7)
    )


def times(runs: int, lines: int) -> list[float]:
    with new_scenario() as scenario, mock.patch.dict(os.environ, scenario.user.env):
        shop = Project(scenario.user, scenario.repo)
        for number in range(runs - 1):
            shop.finish({f"new{number}": "text"}, title=f"Task {number}")
        text = "".join(map(LINE.format, range(lines // 10)))
        name = shop.finish({f"part{number}.py": text for number in range(5)})
        folder = scenario.user.folder / "chromium"
        folder.mkdir()
        with served(shop.user, shop.root) as ui, started_chromium(folder) as chromium:
            tab = ui.open(chromium, f"runs/{name}")
            assert (tab.count(".item"), tab.count(".added")) == (runs, lines)
            return [milliseconds(tab, work) for work in ("inTurn(updateAll)", OPEN, KEY)]


def measure() -> Iterator[tuple[str, float, float]]:
    names = ("an update of the page", "opening the patch", "switching the view")
    for name, large, small in zip(names, times(200, 5_000), times(20, 500), strict=True):
        yield f"{name}: 200 runs and 5,000 lines / a tenth ({large:.0f} ms)", large / small, 10
