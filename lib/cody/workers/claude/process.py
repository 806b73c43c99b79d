"""Finding the `claude` program, and seeing one start of it through to its end."""

from __future__ import annotations

import contextlib
import json
import queue
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import MB
from cody.base.messages import msg
from cody.confine.limits import Limits, watch_limits
from cody.confine.programs import find_program
from cody.confine.tree import process_tree
from cody.workers.claude.stream import Observed
from cody.workers.versions import is_older, version_of

TESTED_VERSION = "2.1.358"
OLDEST_VERSION = "2.1.296"  # 2.1.280 lets a tool call through when its hook crashes
LINE_LIMIT = 8 * MB
_PROGRAM = "claude.exe" if sys.platform == "win32" else "claude"
_NPM_BUILDS = f"node_modules/@anthropic-ai/claude-code-*/{_PROGRAM}"
_EXIT_PATIENCE = 5  # seconds after the result, in which it saves the conversation
_ASK_FOR_SETTINGS = {
    "type": "control_request",
    "request_id": "settings",
    "request": {"subtype": "get_settings"},
}
R = TypeVar("R")


class LimitPassed(CodyError):
    """The worker has used more memory, processes or disk than it may."""


class CannotStart(CodyError):
    """`claude` did not get as far as a request, so trying again is free."""


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    check_settings: Callable[[Mapping[str, Any]], None] | None = None  # raises before the prompt
    limits: Limits | None = None


def find_claude(config: Config) -> Path:
    if named := config.settings.worker.claude:
        if found := find_program(str(config.path(named))) or find_program(named):
            return _behind_shim(Path(found))
        raise CannotStart(msg("worker.no_such_program", name=named))
    if found := find_program("claude"):
        return _behind_shim(Path(found))
    for fetched in sorted(Path(config.folders.state, "claude").glob(_NPM_BUILDS)):
        return fetched
    raise CannotStart(msg("worker.not_installed"))


def _behind_shim(program: Path) -> Path:
    """npm's `claude.cmd` goes through cmd.exe, which would read `%` and quotes in arguments."""
    if program.suffix.lower() not in (".cmd", ".bat"):
        return program.absolute()
    package = "node_modules/@anthropic-ai/claude-code"
    prefix = program.parent.parent.parent if program.parent.name == ".bin" else program.parent
    for pattern in (f"{package}/{_NPM_BUILDS}", _NPM_BUILDS, f"{package}/bin/{_PROGRAM}"):
        for native in sorted(prefix.glob(pattern)):
            return native.absolute()
    raise CannotStart(msg("worker.is_a_script", program=program))


def drive(
    launch: Launch,
    prompt: str,
    observed: Observed,
    *,
    tree: str,
    why_stop: Callable[[float], R | None],
    once_started: Callable[[], None] = lambda: None,
    messages: Callable[[], Mapping[str, str]] | None = None,
) -> R | None:
    """Run `claude` to its end, and return why it was stopped, if it was.

    `why_stop` gets the time of the last output. `messages` gives the texts to pass on while it
    works, by their ids; each is sent once.
    """
    command = launch.command
    with contextlib.ExitStack() as running:
        try:
            process = running.enter_context(
                process_tree(
                    command, name=tree, cwd=launch.cwd, env=launch.env, stdin=subprocess.PIPE
                )
            )
        except OSError as error:
            reason = msg("worker.cannot_start", program=command[0], reason=error.strerror)
            raise CannotStart(reason) from None
        writer = _Writer(cast(IO[bytes], process.stdin), observed, messages)
        reader = _Reader(cast(IO[bytes], process.stdout), observed, when_over=writer.close)
        running.callback(writer.close)
        reader.start()
        writer.start()
        once_started()
        passed_limit = watch_limits(launch.limits, process.pid)
        stopped = _check_settings(launch, writer, reader, observed, why_stop)
        if not stopped and reader.is_alive():
            # Claude Code takes a leading slash for a command, and then sends nothing.
            writer.pass_on_messages(" " + prompt if prompt.startswith("/") else prompt)
        while reader.is_alive() and not stopped:
            reader.join(0.05)
            if limit := passed_limit():
                raise LimitPassed(limit)
            if not observed.result:
                stopped = why_stop(reader.last_line)
                writer.pass_on_messages()
            elif time.monotonic() - reader.last_line > _EXIT_PATIENCE:
                break
    reader.join(2)
    return stopped


def _check_settings(
    launch: Launch,
    writer: _Writer,
    reader: _Reader,
    observed: Observed,
    why_stop: Callable[[float], R | None],
) -> R | None:
    """Have `claude` say which settings are in force. Returns why it was stopped meanwhile."""
    if not launch.check_settings:
        return None
    writer.send(_ASK_FOR_SETTINGS)
    while not observed.has_settings.wait(0.05):
        if (stopped := why_stop(reader.last_line)) or not reader.is_alive():
            return stopped
    if observed.settings is None:
        raise CannotStart(msg("managed.no_settings"))
    launch.check_settings(observed.settings)
    return None


class _Writer(threading.Thread):
    """Feeds stdin from a thread of its own, since a long text fills the pipe."""

    def __init__(
        self,
        stdin: IO[bytes],
        observed: Observed,
        messages: Callable[[], Mapping[str, str]] | None,
    ) -> None:
        super().__init__(daemon=True)
        self._stdin, self._observed, self._messages = stdin, observed, messages or dict
        self._texts: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._sent: set[str] = set()
        self._closed = False

    def pass_on_messages(self, prompt: str = "") -> None:
        """Those that wait at the start go with the prompt, or they would start a second turn."""
        new = {key: text for key, text in self._messages().items() if key not in self._sent}
        if (prompt or new) and not self._closed:
            line_id, content = str(uuid.uuid4()), "\n\n".join(filter(None, [prompt, *new.values()]))
            self._sent.update(new)
            if new:
                self._observed.awaited[line_id] = list(new)
            line = {
                "type": "user",
                "uuid": line_id,
                "message": {"role": "user", "content": content},
            }
            self.send(line)

    def send(self, line: Mapping[str, Any]) -> None:
        self._texts.put(json.dumps(line, ensure_ascii=False) + "\n")

    def close(self) -> None:
        self._closed = True
        self._texts.put(None)

    def run(self) -> None:
        with contextlib.suppress(OSError), self._stdin:
            for text in iter(self._texts.get, None):
                self._stdin.write(text.encode(errors="replace"))
                self._stdin.flush()


class _Reader(threading.Thread):
    def __init__(
        self, output: IO[bytes], observed: Observed, when_over: Callable[[], None]
    ) -> None:
        super().__init__(daemon=True)
        self.last_line = time.monotonic()
        self._output = output
        self._observed = observed
        self._when_over = when_over

    def run(self) -> None:
        with self._output:
            while line := self._output.readline(LINE_LIMIT):
                self.last_line = time.monotonic()
                if len(line) < LINE_LIMIT:
                    self._observed.take(line)
                if self._observed.is_over:
                    self._when_over()


def require_recent_claude(program: Path, state: Path) -> str:
    version = version_of(str(program), state, msg("doctor.install_claude"))
    if is_older(version, OLDEST_VERSION):
        said = msg("doctor.old_claude", version=version, oldest=OLDEST_VERSION)
        raise CodyError(said, code="too_old")
    return version
