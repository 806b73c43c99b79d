"""What cody adds to a run: time, the meter's delay, memory, and how well a budget holds."""

from __future__ import annotations

import contextlib
import json
import math
import os
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from types import SimpleNamespace

import psutil

from benchmarks.scenarios import new_scenario
from cody.base.config.user import load_config
from cody.base.config.work import RUN_MAX_TOKENS
from cody.base.core.files import MB
from cody.base.core.money import USD
from cody.confine.access import Confinement
from cody.confine.backends import usual_backends
from cody.environment.toolchains import toolchain_paths
from cody.money.credit.spending import Spender
from cody.money.meter.meter import Meter
from cody.money.meter.relay import Client, LoopbackServer
from cody.money.meter.upstream import Upstream
from cody.runs.services import Services
from cody.testing.api import Turn
from cody.workers.claude.launch import Conversation, worker_launch
from cody.workers.protocol import ALL_TOOLS, Brief, Place
from tests.runs.scenario import MEND, Scenario, billed, tool
from tests.support import KEY, done, pinned_claude, write_files

Row = tuple[str, float, float]
LIBRARIES = """import click, filelock, httpx, psutil, pydantic, sqlite3
class Model(pydantic.BaseModel): field: int"""
LOOK = tool("Glob", pattern="*.py")


def measure() -> list[Row]:
    return [*whole_run(), *through_the_meter(), *memory(), *hungry_worker()]


def claude(scenario: Scenario, *flags: str, meter: Meter | LoopbackServer | None = None) -> None:
    """With a worker's flags and sandbox, but without cody's hook."""
    repo, private = scenario.repo, scenario.user.folder / "private"
    talk = Conversation(pinned_claude(), private, "sonnet", "high", str(uuid.uuid4()), False)
    place = Place(
        root=repo,
        copy=repo,
        cwd=repo,
        private=private,
        temp=scenario.user.folder,
        policy=private / "policy.json",
        env=scenario.user.env,
        confinement=Confinement(usual_backends()[0], [repo], toolchain_paths(scenario.user.env)),
        limits=None,
    )
    brief = Brief("Work.", "A task", "sonnet", "high", RUN_MAX_TOKENS, tools=ALL_TOOLS)
    direct = SimpleNamespace(url=scenario.api.url, token=KEY)
    launch = worker_launch(talk, meter or direct, brief, place, {}, {})
    prompt = json.dumps({"type": "user", "message": {"role": "user", "content": brief.message}})
    subprocess.run(
        [*launch.command, *flags],
        cwd=launch.cwd,
        env=launch.env,
        input=prompt.encode() + b"\n",
        capture_output=True,
    )


def median_ratio(
    scenario: Scenario, turns: list[Turn], rounds: int, ours: Callable[[], object]
) -> float:
    def seconds(work: Callable[[], object]) -> float:
        scenario.user.git(scenario.repo, "checkout", ".")
        scenario.script(*turns)
        began = time.perf_counter()
        work()
        assert not scenario.turns, "it ended early"
        return time.perf_counter() - began

    return statistics.median(
        seconds(ours) / seconds(lambda: claude(scenario)) for _ in range(rounds)
    )


def whole_run() -> Iterator[Row]:
    with new_scenario() as scenario:
        ratio = median_ratio(scenario, [MEND, done()], 15, lambda: scenario.cody("run", "A task"))

        def least() -> None:
            subprocess.run([sys.executable, "-I", "-c", LIBRARIES], check=True)
            claude(scenario)

        floor = median_ratio(scenario, [MEND, done()], 15, least)
    yield "a whole two-request run / claude -p, direct", ratio, 1.9
    yield "importing a supervisor's libraries, then claude -p / claude -p", floor, math.inf


@contextlib.contextmanager
def bare_relay(scenario: Scenario) -> Iterator[LoopbackServer]:
    """The least that a meter must do: read each request, wait for the disk once, and pass it on."""
    upstream = Upstream(scenario.api.url)

    def serve(client: Client) -> None:
        json.loads(client.body)
        with (scenario.user.state / "flushed").open("ab", buffering=0) as file:
            file.write(bytes(4096))
            os.fsync(file.fileno())
        with upstream.post(client.path, client.headers, client.body) as response:
            client.send(response.status_code, response.headers, response.read())

    server = LoopbackServer(KEY, serve)
    server.start()
    with contextlib.closing(upstream):
        yield server
    server.stop()


def through_the_meter() -> Iterator[Row]:
    with new_scenario() as scenario, Services(load_config(scenario.user.folders)) as services:
        ledger = services.ledger
        spender = Spender(ledger, ledger.hold("benchmark", 50 * USD))

        def metered() -> None:
            with Meter(spender, services.live, scenario.user.state / "bound.json") as meter:
                claude(scenario, meter=meter)

        def least() -> None:
            with bare_relay(scenario) as server:
                claude(scenario, meter=server)

        turns = [LOOK] * 99 + [done()]
        ratio, floor = (median_ratio(scenario, turns, 9, it) for it in (metered, least))
    yield "100 requests through the meter / direct", ratio, 1.12
    yield "the same through a relay that only parses and flushes / direct", floor, math.inf


def peak_memory(scale: int) -> int:
    """Of the supervisor alone, with 400 files and 20 replies of 4 kB for each step of `scale`."""
    with new_scenario() as scenario:
        write_files(
            scenario.repo, {f"{n // 20}/{n}.txt": f"{n}\n" * 500 for n in range(400 * scale)}
        )
        scenario.script(*[Turn(text="word " * 800, tools=LOOK.tools)] * 20 * scale, MEND, done())
        run, peak = scenario.start("run", "A task"), 0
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
            (ours, lambda scenario, usd: scenario.cody("run", "A task", "--budget", usd, expect=1)),
            (theirs, lambda scenario, usd: claude(scenario, "--max-budget-usd", usd)),
        ):
            with new_scenario() as scenario:
                scenario.script(*[Turn(tools=LOOK.tools, output_tokens=32_000)] * 200)
                start(scenario, str(budget))
                shares.append(billed(scenario.api) / (budget * USD))
    yield "the most that a hungry worker spends / its budget", max(ours), 1
    yield "the same under Claude Code's --max-budget-usd", max(theirs), math.inf
