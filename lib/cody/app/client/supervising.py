"""Carrying out an order: in this process, or in a supervisor that outlives it."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import signal
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

from cody.app.notify.updates import after_change
from cody.base.config.key import outside_secrets
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.messages import from_json, msg
from cody.base.store.records import Run
from cody.confine.programs import python_command
from cody.confine.tree import start
from cody.confine.variables import inherited, without_secrets
from cody.runs.orders import FollowUp, QueueOrder, Task, Watcher
from cody.runs.services import Services

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def work_on(services: Services, order: Task | FollowUp, watcher: Watcher) -> Run:
    """Do one leg of a run in this process, and return the run once it is settled."""
    from cody.runs.flow import carry_out
    from cody.runs.follow_up import continue_run
    from cody.runs.plan import plan_run

    def on_begun(run: Run) -> None:
        watcher.on_begun(run)
        after_change(services)

    ended, own = None, dataclasses.replace(watcher, on_begun=on_begun)
    try:
        if isinstance(order, Task):
            run, plan = plan_run(services.config, order)
            ended = carry_out(services, order, run, plan, own)
        elif services.runs.find(order.run_id).kind == "ask" and order.verb == "answer":
            from cody.runs.ask import resume

            ended = continue_run(services, order, own, resume)
        else:
            ended = continue_run(services, order, own)
        return ended
    finally:
        after_change(services, ended)


def detach(config: Config, order: Task | FollowUp | QueueOrder) -> str:
    """Start a supervisor. Returns the run's id, or raises what it met before the run began."""
    folders = config.folders
    passed = [*config.settings.worker.pass_env, "CLAUDE_CODE_OAUTH_TOKEN"]
    secrets = outside_secrets(config.key_file)
    supervisor = start(
        python_command("cody.app.client.detached"),
        cwd=Path(folders.state),
        env=without_secrets() | inherited(passed) | _for_codex(),
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert supervisor.stdin and supervisor.stdout
    with supervisor.stdin, supervisor.stdout:
        message = json.dumps([folders.config, folders.state, dict(order), secrets])
        supervisor.stdin.write(message.encode() + b"\n")
        supervisor.stdin.flush()
        reply = json.loads(supervisor.stdout.readline() or "{}")
    if "run_id" not in reply:
        fallback = msg("runs.died_at_start")
        error = CodyError(from_json(reply.get("error", fallback)), **reply.get("details", {}))
        error.exit_code = reply.get("exit_code", 1)
        raise error
    return str(reply["run_id"])


def _for_codex() -> dict[str, str]:
    """A supervisor may need a key of Codex's. A config that does not load is its to report."""
    from cody.workers.codex.account import users_account

    with contextlib.suppress(CodyError):
        return users_account().variables
    return {}


@contextlib.contextmanager
def signals_cancel() -> Iterator[threading.Event]:
    """Turn Ctrl-C and its kin into an event, so that the run can end in good order."""
    interrupted = threading.Event()
    endings = [getattr(signal, name) for name in _ENDINGS if hasattr(signal, name)]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        endings.remove(signal.SIGHUP)  # started with nohup
    before = {each: signal.signal(each, lambda *_: interrupted.set()) for each in endings}
    try:
        yield interrupted
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
