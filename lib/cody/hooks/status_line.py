"""The status line. An argument names the file in which install.py kept the user's earlier one."""

from __future__ import annotations

import json
import os
import sys

from cody.hooks.balance import current_snapshot
from cody.hooks.figures import DIM, YELLOW
from cody.hooks.session import Session, read_note
from cody.hooks.tail import session_figures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.core.paths import Folders

EARLIER_LINE_SECONDS = 5


def main(folders: Folders) -> int:
    session = Session(folders)
    if sys.argv[1:] and (command := read_note(sys.argv[1]).get("command")):
        _show(_output_of(command, json.dumps(session.payload, ensure_ascii=False)))
    if snapshot := current_snapshot(folders):
        parts = session_figures(session, snapshot).status_line()
    elif os.path.exists(folders.config_file):
        parts = [("API ?", YELLOW), ("cody doctor", DIM)]
    else:
        parts = [("API -", DIM), ("cody setup", DIM)]
    _show(_paint(" · ", DIM).join(_paint(*part) for part in parts).encode())
    return 0


def _paint(text: str, colour: int) -> str:
    return text if os.environ.get("NO_COLOR") else f"\x1b[{colour}m{text}\x1b[0m"


def _show(lines: bytes) -> None:
    if lines.strip():
        sys.stdout.buffer.write(lines.rstrip(b"\r\n") + b"\n")


def _output_of(command: str, payload: str) -> bytes:
    import subprocess

    try:
        return subprocess.run(
            [*_hosts_shell(), command],
            input=payload.encode(errors="replace"),
            capture_output=True,
            timeout=EARLIER_LINE_SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return b""


def _hosts_shell() -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c"]
    git_bash = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or os.environ.get("SHELL")
    return [git_bash, "-c"] if git_bash else ["powershell", "-NoProfile", "-Command"]
