"""Messages for a running worker. Each is taken up once, or is known to have come too late."""

from __future__ import annotations

import contextlib
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from cody.base.core import clock
from cody.base.core.files import stamp, write_atomically
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.base.store.evidence import Record
from cody.base.store.records import Run, Steer
from cody.runs import briefing
from cody.runs.folder import RunFolder
from cody.runs.log import shortened

FILE = "inbox.json"


class _Content(Record):
    closed: bool = False
    messages: list[Steer] = []


class Inbox:
    """A file in the run's folder, which any process may add to while the inbox is open."""

    def __init__(self, run_folder: Path) -> None:
        self._file = run_folder / FILE
        self._known: tuple[object, list[Steer]] = (None, [])

    def post(self, text: str) -> Steer | None:
        """None if the inbox is closed."""
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may just have begun
        with self._changing() as content:
            if content.closed:
                return None
            content.messages.append(Steer(id=str(uuid.uuid4()), text=text, sent_at=clock.now()))
            return content.messages[-1]

    def messages(self) -> list[Steer]:
        """Cheap enough to call many times a second."""
        if (now := stamp(self._file)) != self._known[0]:
            with self._lock():
                self._known = (now, self._read().messages)
        return self._known[1]

    def find(self, message_id: str) -> Steer:
        return next(message for message in self.messages() if message.id == message_id)

    def pending(self) -> list[Steer]:
        return [message for message in self.messages() if message.state == "pending"]

    def mark_taken(self, message_id: str) -> Steer:
        with self._changing() as content:
            (message,) = (each for each in content.messages if each.id == message_id)
            message.state, message.taken_at = "taken", clock.now()
            return message

    def open(self) -> None:
        if self._file.exists():
            with self._changing() as content:
                content.closed = False

    def close(self) -> list[Steer]:
        """Refuse new messages, and mark those still pending as missed. Returns all messages."""
        with self._changing() as content:
            content.closed = True
            for message in content.messages:
                message.state = "missed" if message.state == "pending" else message.state
            return content.messages

    def _lock(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self._file.with_suffix(".lock"))

    def _read(self) -> _Content:
        exists = self._file.exists()
        return _Content.model_validate_json(self._file.read_bytes()) if exists else _Content()

    @contextlib.contextmanager
    def _changing(self) -> Iterator[_Content]:
        with self._lock():
            content = self._read()
            yield content
            write_atomically(self._file, content.model_dump_json().encode())
            self._known = (None, [])


def close_inbox(run: Run, run_folder: Path) -> None:
    """Put on the run's record what became of each message. A full disk must not stop a settling."""
    if run.kind == "run" and run_folder.is_dir():
        with contextlib.suppress(OSError):
            messages = Inbox(run_folder).close()
            run.progress.steers = [
                it.model_copy(update={"text": shortened(it.text, 2_000)}) for it in messages
            ]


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
