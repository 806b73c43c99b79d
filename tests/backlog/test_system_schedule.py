import plistlib
import subprocess
import sys
from pathlib import Path

import pytest

from cody.backlog.system_schedule import Cron, Launchd, TaskScheduler
from cody.base.core.errors import CodyError
from tests.support import posix_only

WORDS = ["queue", "run"]


@posix_only
def test_the_printed_cron_line_runs_the_queue_with_no_environment(user):
    user.configure()
    entry = user.cody("queue", "schedule", "--total", "2.5").stdout
    assert "queue run --total 2.5 --per-day" in entry
    assert "--total USD" in user.cody("queue", "schedule", "--install", expect=2).stderr
    line = entry.split(maxsplit=5)[5].replace("\\%", "%")
    subprocess.run(["/bin/sh", "-c", line], env={"HOME": str(user.home)}, check=True)
    assert "The queue is empty" in (user.state / "queue.log").read_text("utf-8")


def test_cron_keeps_the_users_other_entries(user, fp):
    cron, written = Cron(user.folders, WORDS), []
    fp.register(
        ["crontab", "-l"], stdout="0 1 * * * backup\n1 * * * * old # cody-queue\n", occurrences=2
    )
    fp.register(["crontab", "-"], stdin_callable=written.append, occurrences=2)
    cron.install()
    cron.remove()
    assert written == [f"0 1 * * * backup\n{cron.entry}\n", "0 1 * * * backup\n"]

    fp.register(["crontab", "-l"], stderr="Permission denied", returncode=1)
    with pytest.raises(CodyError, match="Permission denied"):
        cron.install()


def test_launchd_gets_an_agent_with_the_path(user, fp):
    file = user.home / "Library/LaunchAgents/cody-queue.plist"
    fp.register(["launchctl", "load", "-w", str(file)])
    fp.register(["launchctl", "unload", str(file)])
    Launchd(user.folders, WORDS).install()
    agent = plistlib.loads(file.read_bytes())
    assert agent["ProgramArguments"] == [sys.executable, "-I", "-m", "cody", "queue", "run"]
    assert str(Path(sys.executable).parent) in agent["EnvironmentVariables"]["PATH"]
    Launchd(user.folders, WORDS).remove()
    assert not file.exists() and len(fp.calls) == 2


def test_the_task_scheduler_gets_a_file_that_runs_the_queue(user, fp):
    user.configure()
    file = user.state / "cody-queue.pyw"
    action = subprocess.list2cmdline([Path(sys.executable).with_name("pythonw.exe"), "-I", file])
    fp.register(["schtasks", "/Create", "/F", "/SC", "HOURLY", "/TN", "cody-queue", "/TR", action])
    fp.register(["schtasks", "/Delete", "/F", "/TN", "cody-queue"])
    fp.allow_unregistered(True)
    TaskScheduler(user.folders, WORDS).install()
    assert "The queue is empty" in user.run(sys.executable, "-I", file, env={"PATH": ""}).stdout
    TaskScheduler(user.folders, WORDS).remove()
    assert not file.exists()
