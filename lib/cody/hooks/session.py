"""The session that a hook serves, the notes that its hooks leave for each other, and its client."""

from __future__ import annotations

import os

from cody.base.core import fastjson
from cody.base.core.files import write_atomically
from cody.hooks.launch import full_python
from cody.hooks.payload import read_payload, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.app.client.facade import Client
    from cody.base.core.paths import Folders
    from cody.hooks.payload import Answer


def read_note(path: str) -> dict[str, Any]:
    """Read a JSON object. A missing or damaged one is empty, since notes can be made again."""
    try:
        with open(path, "rb") as file:
            note = fastjson.loads(file.read())
    except (OSError, ValueError):
        return {}
    return note if isinstance(note, dict) else {}


def write_note(path: str, note: dict[str, Any]) -> None:
    write_atomically(path, fastjson.dumps(note).encode())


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
        from cody.base.core.route import host_entrypoint

        by_default = "0" if host_entrypoint().startswith("sdk") else "1"
        attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", by_default) == "1"
        return attended and not self.payload.get("agent_id")

    @property
    def turn(self) -> str | None:
        return self.payload.get("prompt_id")

    def recall(self, name: str) -> dict[str, Any]:
        return read_note(os.path.join(self.folder, name + ".json"))

    def remember(self, name: str, note: dict[str, Any]) -> None:
        """Store a note. Each has a file of its own, because hooks run in parallel."""
        if note != self.recall(name):
            write_note(os.path.join(self.folder, name + ".json"), note)

    def save_text(self, kind: str, text: str) -> str:
        """Write a file for `--prompt-file`, so that the text never passes through a shell."""
        path = os.path.join(self.folder, f"{kind}-{os.urandom(3).hex()}.md")
        write_atomically(path, text.encode(errors="replace"))
        return path

    def for_model(self, text: str) -> Answer:
        """The answer that adds text to the model's context."""
        event = self.payload["hook_event_name"]
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def tell_model(self, text: str) -> None:
        reply(self.for_model(text))


def session_client(session: Session) -> Client:
    full_python()
    from cody.app.client.facade import Client

    return Client(session.payload.get("cwd") or ".", folders=session.folders, offline=True)
