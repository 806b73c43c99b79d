"""The supervisor's side of `cody steer`: passing messages on, and accounting for each."""

from __future__ import annotations

from collections.abc import Callable

from cody.core.text import one_line
from cody.messages import msg
from cody.runs import briefing
from cody.runs.folder import RunFolder
from cody.runs.inbox import Inbox


class Steering:
    def __init__(self, folder: RunFolder, note: Callable[[str], None]) -> None:
        self._folder, self._note = folder, note
        self._inbox = Inbox(folder.path)
        self._restarted_for: set[str] = set()

    def pending(self) -> dict[str, str]:
        """What to say to the worker, by the message's id."""
        return {it.id: briefing.steering(it.text) for it in self._inbox.pending()}

    def is_waiting(self) -> bool:
        """Whether a message has come that is worth starting the worker again. Each is, once."""
        new = self.pending().keys() - self._restarted_for
        self._restarted_for |= new
        return bool(new)

    def taken(self, message_id: str) -> None:
        message = self._inbox.mark_taken(message_id)
        self._folder.add_to_task(message.text)
        self._note(msg("steer.step_taken", text=one_line(message.text, 200)))
