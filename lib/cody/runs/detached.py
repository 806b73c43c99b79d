"""A supervisor in a process of its own, which outlives the command that started it.

It gets its order on standard input, and replies with one line once the run has begun.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from cody.config.user import Config
from cody.core.errors import CodyError
from cody.core.paths import Folders
from cody.process.environment import inherited, without_secrets
from cody.process.python import python_command
from cody.process.tree import start
from cody.runs.leg import Watcher
from cody.runs.orders import FollowUp, Task
from cody.runs.recovery import open_services

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def detach(config: Config, order: Task | FollowUp) -> str:
    """Returns the run's id, or raises what the supervisor met before the run began."""
    folders = config.folders
    passed = [*config.settings.worker.pass_env, "CLAUDE_CODE_OAUTH_TOKEN"]
    supervisor = start(
        python_command(__name__),
        cwd=Path(folders.state),
        env=without_secrets() | inherited(passed),
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert supervisor.stdin and supervisor.stdout
    with supervisor.stdin, supervisor.stdout:
        message = json.dumps([folders.config, folders.state, dict(order)])
        supervisor.stdin.write(message.encode() + b"\n")
        supervisor.stdin.flush()
        reply = json.loads(supervisor.stdout.readline() or "{}")
    if "run_id" not in reply:
        fallback = "The supervisor died at its start. Run it without --detach to see why."
        error = CodyError(reply.get("error", fallback), **reply.get("details", {}))
        error.exit_code = reply.get("exit_code", 1)
        raise error
    return str(reply["run_id"])


def main() -> None:
    from cody.runs.life import carry_out

    config, state, fields = json.loads(sys.stdin.buffer.readline())
    order = Task(**fields) if fields["verb"] == "run" else FollowUp(**fields)
    watcher = Watcher(on_begun=lambda run: _reply(run_id=run.id))
    try:
        with signals_cancel(watcher), open_services(Folders(config, state)) as services:
            carry_out(services, order, watcher)
    except CodyError as error:
        _reply(error=str(error), exit_code=error.exit_code, details=error.details)
    except OSError as error:
        _reply(error=f"{error}. Check the path, its rights and the free space.", exit_code=2)


def _reply(**fields: object) -> None:
    with contextlib.suppress(OSError):  # nobody listens after the first line
        os.write(sys.stdout.fileno(), json.dumps(fields).encode() + b"\n")


@contextlib.contextmanager
def signals_cancel(watcher: Watcher) -> Iterator[None]:
    """Ctrl-C and its kin end the run in good order, and not the process at once."""
    endings = [getattr(signal, name) for name in _ENDINGS if hasattr(signal, name)]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        endings.remove(signal.SIGHUP)  # started with nohup
    before = {each: signal.signal(each, lambda *_: watcher.interrupted.set()) for each in endings}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
