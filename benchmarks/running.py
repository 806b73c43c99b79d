"""What cody adds to a run: time, the meter's delay, memory, and how well a budget holds."""

from __future__ import annotations

import contextlib
import math
import statistics
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from types import SimpleNamespace

import psutil

from benchmarks.desks import new_desk
from cody.config.user import load_config
from cody.core.files import MB
from cody.core.money import USD
from cody.credit.ledger import Ledger
from cody.credit.spending import Tab
from cody.process.sandbox import Confinement, why_no_sandbox
from cody.testing.api import Turn
from cody.worker.launch import ALL_TOOLS, Conversation, Workplace, worker_launch
from cody.worker.meter import Meter
from tests.runs.desk import MEND, Desk, billed, tool
from tests.support import KEY, done, pinned_claude, write_files

Row = tuple[str, float, float]
LOOK = tool("Glob", pattern="*.py")


def measure() -> list[Row]:
    return [*whole_run(), *through_the_meter(), *memory(), *hungry_worker()]


def claude(desk: Desk, *flags: str, meter: Meter | None = None) -> None:
    """With a worker's flags and sandbox, but without cody's hook."""
    private = desk.user.folder / "private"
    talk = Conversation(pinned_claude(), private, "sonnet", "high", str(uuid.uuid4()), False)
    walls = None if why_no_sandbox() else Confinement([desk.repo])
    place = Workplace(desk.repo, desk.user.env | {"TMPDIR": "/tmp"}, None, {}, walls)
    direct = SimpleNamespace(url=desk.api.url, token=KEY)
    launch = worker_launch(talk, meter or direct, place, "Work.", ALL_TOOLS)
    command = [*launch.command, *flags]
    subprocess.run(command, cwd=launch.cwd, env=launch.env, input=b"A task", capture_output=True)


def median_ratio(desk: Desk, turns: list[Turn], rounds: int, ours: Callable[[], object]) -> float:
    def seconds(work: Callable[[], object]) -> float:
        desk.user.git(desk.repo, "checkout", ".")
        desk.script(*turns)
        began = time.perf_counter()
        work()
        assert not desk.turns, "it ended early"
        return time.perf_counter() - began

    return statistics.median(seconds(ours) / seconds(lambda: claude(desk)) for _ in range(rounds))


def whole_run() -> Iterator[Row]:
    with new_desk() as desk:
        ratio = median_ratio(desk, [MEND, done()], 15, lambda: desk.cody("run", "A task"))
    yield "a whole two-request run / claude -p, direct", ratio, 2.5


def through_the_meter() -> Iterator[Row]:
    with new_desk() as desk, Ledger(load_config(desk.user.folders)) as ledger:
        tab = Tab(ledger, ledger.hold("benchmark", 50 * USD))

        def metered() -> None:
            with Meter(tab, desk.user.state / "bound.json") as meter:
                claude(desk, meter=meter)

        ratio = median_ratio(desk, [LOOK] * 99 + [done()], 9, metered)
    yield "100 requests through the meter / direct", ratio, 1.1


def peak_memory(scale: int) -> int:
    """Of the supervisor alone, with 400 files and 20 replies of 4 kB for each step of `scale`."""
    with new_desk() as desk:
        write_files(desk.repo, {f"{n // 20}/{n}.txt": f"{n}\n" * 500 for n in range(400 * scale)})
        desk.script(*[Turn(text="word " * 800, tools=LOOK.tools)] * 20 * scale, MEND, done())
        run, peak = desk.start("run", "A task"), 0
        with contextlib.suppress(psutil.NoSuchProcess):
            supervisor = psutil.Process(run.pid)
            while run.poll() is None:
                peak = max(peak, supervisor.memory_info().rss)
                time.sleep(0.005)
        assert run.wait() == 0
        return peak


def memory() -> Iterator[Row]:
    usual, tenfold = peak_memory(1), peak_memory(10)
    yield "supervisor memory, ten times the stream and files / usual", tenfold / usual, 1.5
    yield "supervisor memory, ten times the stream and files / 150 MB", tenfold / (150 * MB), 1


def hungry_worker() -> Iterator[Row]:
    """Every reply is as long as it may be. The worst of three budgets counts."""
    ours, theirs = [], []
    for budget in (0.25, 0.5, 2):
        for shares, start in (
            (ours, lambda desk, usd: desk.cody("run", "A task", "--budget", usd, expect=1)),
            (theirs, lambda desk, usd: claude(desk, "--max-budget-usd", usd)),
        ):
            with new_desk() as desk:
                desk.script(*[Turn(tools=LOOK.tools, output_tokens=32_000)] * 200)
                start(desk, str(budget))
                shares.append(billed(desk.api) / (budget * USD))
    yield "the most that a hungry worker spends / its budget", max(ours), 1
    yield "the same under Claude Code's --max-budget-usd", max(theirs), math.inf
