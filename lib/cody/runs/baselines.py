"""Lets the runs that have the same start share one run of its tests."""

from __future__ import annotations

import contextlib
import hashlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from cody.base.core import clock
from cody.base.core.files import stamp, write_atomically
from cody.confine.variables import inherited
from cody.environment.imports import sites_in_use
from cody.environment.sandbox import Sandbox
from cody.proof.subject import Subject
from cody.proof.trees import BASELINES, Baselines
from cody.proof.trial import try_out
from cody.workspace.git.calls import own_git

LIFETIME = clock.DAY / 2


def take_or_share(subject: Subject, sandbox: Sandbox, *, is_queued: bool) -> None:
    """Try the commands on the start, unless another run has. No worker may have run yet.

    A failure may come from outside the project, so only the tasks of a queue share one.
    """
    runner, folder = subject.runner, _shared_folder(subject, sandbox)
    with _alone(folder, runner.shell.should_stop):
        known = Baselines.of(folder)
        is_fresh = known.observed and time.time() - (folder / BASELINES).stat().st_mtime < LIFETIME
        if is_fresh and (is_queued or all(it.result.ok for it in known.observed.values())):
            runner.observed |= known.for_start(known.start)
            return
        try_out(subject)
        if not runner.shell.should_stop():
            runner.save_baselines()
            write_atomically(folder / BASELINES, (runner.workspace.folder / BASELINES).read_bytes())
            if runner.workspace.base == runner.workspace.start.commit:  # it builds on no patch
                sandbox.keep_builds()


def _shared_folder(subject: Subject, sandbox: Sandbox) -> Path:
    """Named after all that cody knows to bear on the outcome."""
    workspace, settings = sandbox.workspace, sandbox.config.settings
    tree = own_git(workspace.start.record).line("rev-parse", f"{workspace.start.commit}^{{tree}}")
    installed = [*(workspace.root / name for name in workspace.shared), *sites_in_use(workspace)]
    passed = inherited([*settings.worker.pass_env, "PATH", "VIRTUAL_ENV"])
    facts: list[object] = [tree, subject.criteria, sandbox.needs, sandbox.opened, passed]
    facts += [settings.worker, settings.limits, *map(stamp, installed)]
    name = hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
    return workspace.start.record / "baselines" / name


@contextlib.contextmanager
def _alone(folder: Path, should_stop: Callable[[], object]) -> Iterator[None]:
    """Wait while another run takes this baseline."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / "lock")
    while not lock.is_locked and not should_stop():
        with contextlib.suppress(filelock.Timeout):
            lock.acquire(0.2)
    try:
        yield
    finally:
        lock.release()
