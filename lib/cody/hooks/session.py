"""The session that a hook serves, and the notes that its hooks leave for each other."""

from __future__ import annotations

import json
import os

from cody.core.files import write_atomically
from cody.core.route import host_entrypoint
from cody.hooks.payload import read_payload, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.core.paths import Folders


def read_note(path: str) -> dict[str, Any]:
    """Empty if it is missing or damaged: no note holds anything that cannot be made again."""
    try:
        with open(path, "rb") as file:
            note = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return note if isinstance(note, dict) else {}


def write_note(path: str, note: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(note).encode())


def sessions_folder(folders: Folders) -> str:
    return os.path.join(folders.state, "sessions")


class Session:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.payload = read_payload()
        self.id = str(self.payload.get("session_id", ""))
        name = "".join(letter for letter in self.id[:80] if letter.isalnum() or letter == "-")
        self.folder = os.path.join(sessions_folder(folders), name or "unnamed")

    @property
    def attended(self) -> bool:
        """Whether a person reads this turn: neither `claude -p` nor a subagent."""
        by_default = "0" if host_entrypoint().startswith("sdk") else "1"
        attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", by_default) == "1"
        return attended and not self.payload.get("agent_id")

    @property
    def turn(self) -> str | None:
        return self.payload.get("prompt_id")

    def recall(self, name: str) -> dict[str, Any]:
        return read_note(os.path.join(self.folder, name + ".json"))

    def remember(self, name: str, note: dict[str, Any]) -> None:
        """One file for each name, because the hooks of an event run in parallel."""
        if note != self.recall(name):
            write_note(os.path.join(self.folder, name + ".json"), note)

    def save_text(self, kind: str, text: str) -> str:
        """A file for `--prompt-file`, so that the text never passes through a shell."""
        path = os.path.join(self.folder, f"{kind}-{os.urandom(3).hex()}.md")
        write_atomically(path, text.encode(errors="replace"))
        return path

    def tell_model(self, text: str) -> None:
        event = self.payload["hook_event_name"]
        reply({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
