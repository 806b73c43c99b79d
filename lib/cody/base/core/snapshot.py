"""The small file that hooks read instead of the ledger and the config."""

from __future__ import annotations

from cody.base.core import fastjson
from cody.base.core.files import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from cody.base.core.paths import Folders
    from cody.base.core.route import Standing

    class LiveRun(TypedDict):
        id: str
        status: str  # "running" or "waiting"
        cost: int
        emergency: bool
        questions: int
        answer_by: float | None

    class Snapshot(TypedDict):
        format: int
        sources: dict[str, list[int] | None]  # the stamp of each file that it was made from
        standing: Standing
        runs: list[LiveRun]
        queued: int
        finished: int  # patches that wait for the user
        session: dict[str, Any]  # the settings that hooks need


FORMAT = 1


def read_snapshot(folders: Folders) -> Snapshot | None:
    """None if it is missing, damaged, of another format, or older than the config."""
    try:
        with open(folders.snapshot, "rb") as file:
            snapshot: Snapshot = fastjson.loads(file.read())
        current = all(stamp(path) == seen for path, seen in snapshot["sources"].items())
        return snapshot if current and snapshot["format"] == FORMAT else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
