"""Finding the `claude` program, and seeing one start of it through to its end."""

from __future__ import annotations

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from cody.config.user import Config
from cody.core.errors import CodyError
from cody.core.files import MB
from cody.process.programs import find_program
from cody.process.tree import process_tree
from cody.worker.stream import Observed

TESTED_VERSION = "2.1.358"
LINE_LIMIT = 8 * MB
_PROGRAM = "claude.exe" if sys.platform == "win32" else "claude"
_NPM_BUILDS = f"node_modules/@anthropic-ai/claude-code-*/{_PROGRAM}"
_EXIT_PATIENCE = 5  # seconds after the result, in which it saves the conversation


class CannotStart(CodyError):
    """`claude` did not get as far as a request, so trying again is free."""


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    cwd: Path
    env: Mapping[str, str]


def find_claude(config: Config) -> Path:
    if named := config.settings.worker.claude:
        if found := find_program(str(config.path(named))) or find_program(named):
            return _behind_shim(Path(found))
        raise CannotStart(
            f"worker.claude names {named}, which is no program. Correct or remove it."
        )
    if found := find_program("claude"):
        return _behind_shim(Path(found))
    for fetched in sorted(Path(config.folders.state, "claude").glob(_NPM_BUILDS)):
        return fetched
    raise CannotStart(
        "Claude Code is not on PATH. Install it with `npm install -g @anthropic-ai/claude-code`, "
        "or name it with `cody config set worker.claude PATH`."
    )


def _behind_shim(program: Path) -> Path:
    """npm's `claude.cmd` goes through cmd.exe, which would read `%` and quotes in arguments."""
    if program.suffix.lower() not in (".cmd", ".bat"):
        return program.absolute()
    package = "node_modules/@anthropic-ai/claude-code"
    prefix = program.parent.parent.parent if program.parent.name == ".bin" else program.parent
    for pattern in (f"{package}/{_NPM_BUILDS}", _NPM_BUILDS, f"{package}/bin/{_PROGRAM}"):
        for native in sorted(prefix.glob(pattern)):
            return native.absolute()
    raise CannotStart(f"{program} is a script. Set worker.claude to the path of claude.exe.")


def drive(
    launch: Launch,
    prompt: str,
    observed: Observed,
    *,
    tree: str,
    why_stop: Callable[[float], str | None],
    once_started: Callable[[], None] = lambda: None,
) -> str | None:
    """Returns why it was stopped, if it was. `why_stop` gets the time of its last output."""
    # Claude Code takes a leading slash for a command, and then sends nothing.
    text = (" " + prompt if prompt.startswith("/") else prompt).encode(errors="replace")
    with contextlib.ExitStack() as running:
        try:
            process = running.enter_context(
                process_tree(
                    launch.command, name=tree, cwd=launch.cwd, env=launch.env, stdin=subprocess.PIPE
                )
            )
        except OSError as error:
            raise CannotStart(f"Cannot start {launch.command[0]}: {error.strerror}.") from None
        reader = _Reader(cast(IO[bytes], process.stdout), observed)
        reader.start()
        threading.Thread(target=_feed, args=(process.stdin, text), daemon=True).start()
        once_started()
        stopped = None
        while reader.is_alive() and not stopped:
            reader.join(0.05)
            lingers = observed.result and time.monotonic() - reader.last_line > _EXIT_PATIENCE
            if lingers:
                break
            stopped = None if observed.result else why_stop(reader.last_line)
    reader.join(2)
    return stopped


def _feed(stdin: IO[bytes], text: bytes) -> None:
    with contextlib.suppress(OSError), stdin:
        stdin.write(text)


class _Reader(threading.Thread):
    def __init__(self, output: IO[bytes], observed: Observed) -> None:
        super().__init__(daemon=True)
        self.last_line = time.monotonic()
        self._output = output
        self._observed = observed

    def run(self) -> None:
        with self._output:
            while line := self._output.readline(LINE_LIMIT):
                self.last_line = time.monotonic()
                if len(line) < LINE_LIMIT:
                    self._observed.take(line)
