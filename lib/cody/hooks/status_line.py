"""The status line. An argument names the file in which install.py kept the user's earlier one."""

from __future__ import annotations

import os
import sys

from cody.hooks.figures import DIM, YELLOW, session_figures
from cody.hooks.session import Session, read_note
from cody.hooks.snapshot import current_snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.paths import Folders


def main(folders: Folders) -> int:
    session = Session(folders)
    if sys.argv[1:] and (command := read_note(sys.argv[1]).get("command")):
        import json

        from cody.hooks.earlier_line import output_of

        _show(output_of(command, json.dumps(session.payload, ensure_ascii=False)))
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
