"""An hourly `cody queue run`, as an entry for cron, launchd or the Task Scheduler."""

from __future__ import annotations

import os
import plistlib
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from cody.base.core.errors import CodyError
from cody.base.core.files import write_atomically
from cody.base.core.money import dollars
from cody.base.core.paths import STATE_VARIABLE, Folders
from cody.base.core.text import one_line
from cody.base.messages import msg

NAME = "cody-queue"
_RUN = ("-I", "-m", "cody")
_KEPT = ("PATH", "LANG", STATE_VARIABLE, "XDG_CONFIG_HOME", "XDG_STATE_HOME")


def _environment() -> dict[str, str]:
    """A scheduler's own PATH has neither `claude` nor the project's tools."""
    env = {name: os.environ[name] for name in _KEPT if name in os.environ}
    folders = (it for it in env.get("PATH", "").split(os.pathsep) if os.path.isabs(it))
    return env | {"PATH": os.pathsep.join(dict.fromkeys(filter(os.path.isdir, folders)))}


def _call(
    *command: str, text: str = "", may_fail: bool = False
) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, errors="surrogateescape"
        )
    except FileNotFoundError:
        raise CodyError(
            msg("queue.no_scheduler", program=command[0]), code="no_scheduler"
        ) from None
    if done.returncode and not may_fail:
        raise _refusal(done)
    return done


def _refusal(done: subprocess.CompletedProcess[str]) -> CodyError:
    return CodyError(
        msg("queue.scheduler_refused", program=done.args[0], cause=one_line(done.stderr, 200)),
        code="no_scheduler",
    )


class Cron:
    name = "cron"

    def __init__(self, folders: Folders, words: Sequence[str]) -> None:
        start = ["env", *(f"{name}={value}" for name, value in _environment().items())]
        log = shlex.quote(os.path.join(folders.state, "queue.log"))
        line = f"{shlex.join([*start, sys.executable, *_RUN, *words])} > {log} 2>&1"
        self.entry = "7 * * * * " + line.replace("%", "\\%") + f" # {NAME}"

    def install(self) -> None:
        self._write(self.entry)

    def remove(self) -> None:
        self._write()

    def _write(self, *entries: str) -> None:
        listed = _call("crontab", "-l", may_fail=True)
        # Taking an unreadable table for an empty one would wipe the user's other entries.
        if listed.returncode and "no crontab" not in listed.stderr.lower():
            raise _refusal(listed)
        others = [line for line in listed.stdout.splitlines() if not line.endswith(f"# {NAME}")]
        _call("crontab", "-", text="".join(f"{line}\n" for line in (*others, *entries)))


class Launchd:
    name = "launchd"

    def __init__(self, folders: Folders, words: Sequence[str]) -> None:
        log = os.path.join(folders.state, "queue.log")
        agent = {
            "Label": NAME,
            "ProgramArguments": [sys.executable, *_RUN, *words],
            "EnvironmentVariables": _environment(),
            "StartInterval": 3600,
            "AbandonProcessGroup": True,
            "StandardOutPath": log,
            "StandardErrorPath": log,
        }
        self.entry = plistlib.dumps(agent).decode()
        self._file = Path.home() / "Library" / "LaunchAgents" / f"{NAME}.plist"

    def install(self) -> None:
        self.remove()
        write_atomically(self._file, self.entry.encode(), mode=0o644)
        _call("launchctl", "load", "-w", str(self._file))

    def remove(self) -> None:
        if self._file.exists():
            _call("launchctl", "unload", str(self._file), may_fail=True)
            self._file.unlink()


class TaskScheduler:
    """A task's command has no environment and at most 261 characters, so it runs a small file."""

    name = "Task Scheduler"

    def __init__(self, folders: Folders, words: Sequence[str]) -> None:
        self._file = Path(folders.state, f"{NAME}.pyw")
        self._script = (
            f"import os, runpy, sys\nos.environ.update({_environment()!a})\n"
            f"sys.argv[1:] = {[*words]!a}\nrunpy.run_module('cody', run_name='__main__')\n"
        )
        windowless = str(Path(sys.executable).with_name("pythonw.exe"))
        action = subprocess.list2cmdline([windowless, "-I", str(self._file)])
        self._create = ("schtasks", "/Create", "/F", "/SC", "HOURLY", "/TN", NAME, "/TR", action)
        self.entry = f"{subprocess.list2cmdline(self._create)}\n\n{self._file}:\n{self._script}"

    def install(self) -> None:
        write_atomically(self._file, self._script.encode())
        _call(*self._create)

    def remove(self) -> None:
        _call("schtasks", "/Delete", "/F", "/TN", NAME, may_fail=not self._file.exists())
        self._file.unlink(missing_ok=True)


def system_schedule(folders: Folders, daily_total: int | None) -> Cron | Launchd | TaskScheduler:
    words = ["queue", "run"]
    if daily_total:
        words += ["--total", f"{dollars(daily_total):.10g}", "--per-day"]
    if sys.platform == "win32":
        return TaskScheduler(folders, words)
    return Launchd(folders, words) if sys.platform == "darwin" else Cron(folders, words)
