"""Faults at the named points of `core.faults`. A test fails if its point is never reached."""

import os
import subprocess
from contextlib import contextmanager
from unittest import mock

from cody.base.core import faults
from tests.support import until


class Fault:
    def __init__(self, mark, visit):
        self.mark, self.visit = mark, visit

    def happened(self):
        return self.mark.exists() and self.mark.stat().st_size >= self.visit

    def wait(self):
        """Until a process that runs in the background is at the point."""
        until(self.happened)

    def resume(self):
        self.mark.with_suffix(".resume").touch()


@contextmanager
def fault(user, point, action="kill", visit=1):
    """Act once at `point`, in this process or in any that the user starts inside the block.

    `action` is "kill", "interrupt" (Ctrl-C), "crash" (an unexpected error), "pause" (until
    `resume`), or a function, which this process calls there. Visits count across processes.
    """
    planned = Fault(user.state / faults.MARK, visit)
    for leftover in user.state.glob(faults.MARK + "*"):
        leftover.unlink()
    variable = {faults.FAULT_VARIABLE: f"{point} {'call' if callable(action) else action} {visit}"}
    with (
        mock.patch.dict(os.environ, variable),
        mock.patch.dict(user.env, variable),
        mock.patch.dict(faults.ACTIONS, call=lambda _: action()),
    ):
        try:
            yield planned
        finally:
            planned.resume()
    assert planned.happened(), f"{point} was not reached {visit} times"


class Moments:
    """Random moments to kill a command at. Their range follows the time that it takes."""

    def __init__(self, chance):
        self.chance, self.range, self.missed = chance, 1.0, False

    def kill(self, user, *words, cwd):
        self.missed = False
        seconds = self.chance.uniform(0, self.range)
        try:
            ended = user.cody(*words, cwd=cwd, expect=None, timeout=seconds)
        except subprocess.TimeoutExpired:
            self.range *= 1.02
        else:
            assert ended.returncode != 70, ended.stderr
            self.missed, self.range = True, self.range * 0.85


def kill_in(user, cwd, point, visit, *words):
    """Give a command, and kill it at a named point or at one of some `Moments`."""
    if isinstance(point, Moments):
        point.kill(user, *words, cwd=cwd)
        return
    with fault(user, point, visit=visit):
        user.cody(*words, cwd=cwd, expect=None)
