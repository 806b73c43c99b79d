"""Running a project's command line to its end, confined or not, with bounded time and output."""

from __future__ import annotations

import contextlib
import io
import re
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from cody.base.core.files import KB, MB
from cody.base.core.secrets import mask
from cody.base.core.text import as_text, shell_word
from cody.confine.access import Confinement, Wrapped
from cody.confine.backends import backend_of
from cody.confine.limits import Limits, watch_limits
from cody.confine.tree import process_tree

OUTPUT_KEPT = 256 * KB
WHOLE_OUTPUT = 32 * MB  # for a command whose output names its tests


@dataclass(frozen=True)
class Finished:
    exit_code: int | None  # None if it was ended from outside
    output: str  # the end of stdout and stderr, with secrets masked
    seconds: float
    passed_limit: str | None = None  # the line that names it

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def could_not_start(self) -> bool:
        """The shell's own verdict: 126 and 127 on POSIX, 9009 from cmd.exe."""
        return self.exit_code in (126, 127, 9009)


@dataclass(frozen=True)
class Shell:
    """Where, and with which rights, commands run."""

    cwd: Path
    env: Mapping[str, str]
    confinement: Confinement | None = None
    tree: str = field(default_factory=lambda: uuid.uuid4().hex)
    should_stop: Callable[[], object] = lambda: False
    output_kept: int = OUTPUT_KEPT
    limits: Limits | None = None

    def run(self, command: Sequence[str] | str, timeout: float) -> Finished:
        """A `command` given as one string is a line for the system's shell."""
        env = {"PYTHONIOENCODING": "utf-8", **self.env} if sys.platform == "win32" else self.env
        try:
            if not self.confinement:
                return self._run(Wrapped(command, env), timeout)
            backend = backend_of(self.confinement)
            with backend.wrap(command, self.confinement, self.cwd, env) as wrapped:
                return self._run(wrapped, timeout)
        except OSError as error:
            return Finished(127, str(error), 0)

    def _run(self, wrapped: Wrapped, timeout: float) -> Finished:
        started = time.monotonic()
        tail = bytearray()
        with process_tree(
            wrapped.command,
            name=self.tree,
            cwd=self.cwd,
            env=wrapped.env,
            pass_fds=wrapped.inherited,
        ) as process:
            reader = threading.Thread(
                target=_keep_tail, args=(process, tail, self.output_kept), daemon=True
            )
            reader.start()
            exit_code, limit = self._wait(process, started + timeout)
        reader.join(2)
        # Line by line, since the programs of one command may each have their own encoding.
        output = "".join(map(as_text, bytes(tail).splitlines(keepends=True)))
        return Finished(exit_code, mask(output), time.monotonic() - started, limit)

    def _wait(
        self, process: subprocess.Popen[bytes], deadline: float
    ) -> tuple[int | None, str | None]:
        """The exit code, or else the limit that was passed, if any."""
        passed_limit = watch_limits(self.limits, process.pid)
        while time.monotonic() < deadline and not self.should_stop():
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(0.05), None
            if limit := passed_limit():
                return None, limit
        return None, None


def quoted_for_shell(word: str | Path) -> str:
    """One word for the system's shell, which on Windows is cmd.exe."""
    if sys.platform != "win32":
        return shell_word(str(word))
    # cmd.exe expands %NAME% even in quotes, unless an empty substring stands in the way.
    text = str(word).replace("%", "%%cd:~,%")
    # A program takes \" for a quote of the word's own.
    return '"' + re.sub(r"(\\+)$", r"\1\1", text) + '"'


def _keep_tail(process: subprocess.Popen[bytes], tail: bytearray, size: int) -> None:
    with cast(io.BufferedReader, process.stdout) as output:
        while chunk := output.read1(64 * KB):
            tail += chunk
            del tail[:-size]
