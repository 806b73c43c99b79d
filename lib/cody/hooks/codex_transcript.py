"""What Codex's hooks are not told, and its transcript shows: exit codes, and who is prompting."""

from __future__ import annotations

import contextlib
import os
import sys

from cody.core import fastjson
from cody.core.files import MB
from cody.hooks.session import read_note, write_note
from cody.policy.cache import DAMAGED
from cody.policy.calls import read_call
from cody.policy.history import note_success

READ_LIMIT = 16 * MB  # at one call; anything older that is still unread is passed over


def record_successes(transcript: str, history: str) -> None:
    """Add to the history each command that has ended with 0 since the last call."""
    bookmark = history + ".read"
    with contextlib.suppress(*DAMAGED), open(transcript, "rb") as file:
        read_to = read_note(bookmark)
        size = os.fstat(file.fileno()).st_size
        start = file.seek(max(read_to.get(transcript, 0), size - READ_LIMIT))
        *lines, unfinished = file.read(READ_LIMIT).split(b"\n")
        for line in lines:
            if command := _successful_command(line):
                call = read_call("Bash", {"command": command}, "")
                call.powershell = sys.platform == "win32"
                note_success(history, call, None)
        write_note(bookmark, {**read_to, transcript: max(start, file.tell() - len(unfinished))})


def _successful_command(line: bytes) -> str | None:
    with contextlib.suppress(*DAMAGED):
        item = fastjson.loads(line)["payload"]["item"] if b'"CommandExecution"' in line else {}
        if item.get("type") == "CommandExecution" and item["exit_code"] == 0:
            return str(item["command"][-1])  # after the shell and its options
    return None


def is_interactive(transcript: str) -> bool:
    """Whether the session began in Codex's terminal interface, not in `exec` or as a subagent."""
    with contextlib.suppress(*DAMAGED), open(transcript, "rb") as file:
        start = fastjson.loads(file.readline(READ_LIMIT))["payload"]
        return start["originator"] == "codex-tui" and isinstance(start["source"], str)
    return False
