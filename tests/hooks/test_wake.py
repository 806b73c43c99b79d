import os
from concurrent.futures import ThreadPoolExecutor

import filelock

from cody.base.core.clock import DAY, now
from cody.base.store.records import Run
from tests.hooks.host import HEADLESS
from tests.support import until

STARTED = {"tool_input": {"command": "cody run --prompt-file task.md --detach"}}


def wake(host, name="post_tool_use_bash", env=None, **changes):
    done = host.start("wake", host.payload(name, **changes), env=env)
    return done.returncode, done.stderr.decode()


def test_a_run_that_ended_at_once_is_told_once_and_only_to_its_own_session(host):
    host.configure()
    ended = {"status": "failed", "ended_at": now()}
    host.services.runs.save(Run.from_fields(id="mine", session=host.id, reason="고장", **ended))
    host.services.runs.save(Run.from_fields(id="theirs", session="another", **ended))
    assert wake(host, env=HEADLESS, **STARTED) == (0, "")
    code, news = wake(host, **STARTED)
    assert (code, "mine" in news, "고장" in news, "theirs" in news) == (2, True, True, False)
    assert wake(host, **STARTED) == (0, "")


def test_each_of_two_runs_wakes_the_session_even_if_its_supervisor_dies(host):
    host.configure()
    locks = {name: filelock.FileLock(host.user.folders.run_lock(name)) for name in ("one", "two")}
    for name, lock in locks.items():
        lock.acquire()
        host.services.runs.save(Run.from_fields(id=name, session=host.id))
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(wake, host, **STARTED)
        until((host.user.state / "sessions" / host.id / "waiter.lock").exists)
        host.services.runs.save(Run.from_fields(id="one", session=host.id, status="no_changes"))
        assert waiter.result()[1].startswith("cody run one: no changes")
    locks["two"].release()
    assert wake(host, "stop")[1].startswith("cody run two: orphan")


def test_the_notes_of_old_sessions_go(host):
    old, recent = (host.user.state / "sessions" / name for name in ("old", "recent"))
    for folder, days in ((old, 31), (recent, 29)):
        folder.mkdir(parents=True)
        os.utime(folder, (now() - days * DAY,) * 2)
    wake(host, "session_start")
    assert (old.exists(), recent.exists()) == (False, True)
