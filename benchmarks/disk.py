"""The size of the state folder after real runs, against the size of the project's files."""

from __future__ import annotations

import os
from pathlib import Path

from benchmarks.copying import make_repository
from benchmarks.scenarios import new_scenario
from tests.runs.scenario import write
from tests.support import done

FILES = 4_000


def measure() -> list[tuple[str, float, float]]:
    return [
        ("state folder after 10 applied runs / the project's files", ratio(10, apply=True), 3),
        ("state folder with 20 runs to review / the project's files", ratio(20, apply=False), 3),
    ]


def ratio(runs: int, *, apply: bool) -> float:
    """Each run adds a file and is tested."""
    with new_scenario() as scenario:
        scenario.repo = make_repository(scenario.user.folder, FILES)
        (scenario.repo / "check.py").write_text("value = 1\n")
        for number in range(runs):
            work = write(f"new{number}.py", f"value = {number}\n")
            assert scenario.run(work, done(), flags=("--test", "python -m check"))["tests_passed"]
            if apply:
                scenario.cody("apply")
        return size(scenario.user.state) / (size(scenario.repo) - size(scenario.repo / ".git"))


def size(folder: Path) -> int:
    paths = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    return sum(os.lstat(path).st_size for path in paths)
