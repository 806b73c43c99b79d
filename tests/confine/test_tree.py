import os
import signal
import subprocess
import sys
import uuid

import psutil
import pytest

from cody.confine.tree import end_tree, process_tree, start
from tests.confine.programs import SLEEP, WINDOWS, is_alive, parent_of_a_sleeper, python
from tests.support import posix_only, until

OWN_GROUP = "creationflags=subprocess.DETACHED_PROCESS" if WINDOWS else "start_new_session=True"
NO_MARK = "env={k: v for k, v in os.environ.items() if 'CODY_TREE' not in k}"
OWNER = """
import os, sys, time
from cody.confine.tree import process_tree
with process_tree(sys.argv[2:], name=sys.argv[1], cwd=".", env=os.environ) as process:
    print(os.getpid(), int(process.stdout.readline()), flush=True)
    time.sleep(120)
"""
WATCHER = """
import time
from cody.confine.tree import watch_parent
lives = watch_parent()
print(lives(), flush=True)
for _ in range(3000):
    time.sleep(0.01 * lives())
print(lives())
"""


def tree(command, user):
    return process_tree(command, name=uuid.uuid4().hex, cwd=user.home, env=user.env)


@pytest.mark.parametrize("options", [OWN_GROUP, NO_MARK], ids=["own group", "own environment"])
def test_a_child_ends_with_the_tree_though_its_parent_is_gone(user, options):
    with tree(parent_of_a_sleeper(options, then="pass"), user) as parent, parent.stdout:
        child = int(parent.stdout.readline())
        parent.wait()
        assert is_alive(child)
    until(lambda: not is_alive(child), 5)


def test_an_error_ends_the_whole_tree_and_no_other(user):
    with tree(python(SLEEP), user) as other:
        command = parent_of_a_sleeper(f"{OWN_GROUP}, {NO_MARK}")
        with pytest.raises(KeyError), tree(command, user) as parent, parent.stdout:
            child = int(parent.stdout.readline())
            raise KeyError
        assert [is_alive(pid) for pid in (parent.pid, child, other.pid)] == [False, False, True]


@posix_only
def test_ctrl_c_at_the_moment_of_the_start_leaves_nothing(user, monkeypatch):
    started = []

    def interrupted(*arguments, **options):
        started.append(start(*arguments, **options))
        until(lambda: psutil.Process(started[0].pid).environ())
        raise KeyboardInterrupt

    monkeypatch.setattr("cody.confine.tree.start", interrupted)
    with pytest.raises(KeyboardInterrupt), tree(python(SLEEP), user):
        pass
    with started[0] as process:
        assert process.wait(5) == -signal.SIGKILL


def test_a_killed_owner_leaves_nothing_once_its_tree_is_ended_by_name(user):
    name = f"run-{uuid.uuid4()}"
    command = [sys.executable, "-I", "-c", OWNER, name, *parent_of_a_sleeper(OWN_GROUP)]
    with start(command, cwd=user.home, env=user.env) as launcher:
        owner, child = map(int, launcher.stdout.readline().split())
        assert is_alive(child)
        psutil.Process(owner).kill()
    if WINDOWS:
        until(lambda: not is_alive(child), 5)  # the job has closed with its owner
    end_tree(name)
    assert not is_alive(child)


def test_a_process_outside_a_tree_outlives_its_caller(user):
    code = (
        "import os, sys; from cody.confine.tree import start;"
        "print(start(sys.argv[1:], cwd=os.path.dirname(sys.executable), env=os.environ).pid)"
    )
    pid = int(user.run(sys.executable, "-I", "-c", code, *python(SLEEP)).stdout)
    assert is_alive(pid)
    psutil.Process(pid).kill()


def test_a_process_sees_that_its_parent_has_gone(user):
    watcher = [sys.executable, "-I", "-c", WATCHER]
    # Not an environment's python.exe, whose launcher on Windows may take its children along.
    host = [sys._base_executable, "-c", f"import subprocess; subprocess.Popen({watcher}); input()"]
    with start(host, cwd=user.home, env=user.env, stdin=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"True"
        process.kill()
        process.wait()
        assert process.stdout.readline().strip() == b"False"


@pytest.mark.skipif(WINDOWS, reason="Windows does not tell a process's group")
def test_the_terminals_ctrl_c_does_not_reach_a_tree(user):
    with tree(python(SLEEP), user) as process:
        assert os.getpgid(process.pid) == process.pid != os.getpgrp()


@pytest.mark.skipif(WINDOWS, reason="Windows has no process groups")
def test_a_stranger_that_got_the_id_of_a_finished_root_is_spared(user):
    with start(python(SLEEP), cwd=user.home, env=user.env) as stranger:
        with start(python(""), cwd=user.home, env=user.env) as finished:
            finished.wait()
        finished.pid = stranger.pid
        end_tree(uuid.uuid4().hex, finished)
        with pytest.raises(subprocess.TimeoutExpired):
            stranger.wait(0.2)
        stranger.kill()


def test_a_process_inside_a_tree_does_not_end_itself(user):
    code = "from cody.confine.tree import end_tree; end_tree('own'); print('alive')"
    assert user.run(sys.executable, "-c", code, env={"CODY_TREE_OWN": "1"}).stdout == "alive\n"
