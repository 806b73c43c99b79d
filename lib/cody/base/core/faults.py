"""Named points at which a test can kill, interrupt or pause cody.

`CODY_FAULT="apply.file_written kill 3"` kills the process the third time that it reaches that
point. It counts only beside `CODY_AGENT_STATE`, so it never touches the user's usual state.
"""

from __future__ import annotations

import os
import time

from cody.base.core.paths import relocated_folders

FAULT_VARIABLE = "CODY_FAULT"
MARK = "fault-reached"  # appears in the state folder, with a line for each visit to the point


def fault_point(point: str) -> None:
    """Mark a point, named `area.what_just_happened`. Does nothing outside a test."""
    words = os.environ.get(FAULT_VARIABLE, "").split()
    if words[:1] != [point] or (folders := relocated_folders()) is None:
        return
    mark = os.path.join(folders.state, MARK)
    with open(mark, "ab") as visits:
        visits.write(b"\n")
        is_due = visits.tell() == int(words[2])
    if is_due:
        ACTIONS[words[1]](mark)


def _kill(_: str) -> None:
    os.kill(os.getpid(), 9)


def _interrupt(_: str) -> None:
    raise KeyboardInterrupt


def _crash(_: str) -> None:
    raise RuntimeError(f"{FAULT_VARIABLE} asked for this error")


def _pause(mark: str) -> None:
    while not os.path.exists(mark + ".resume"):
        time.sleep(0.01)


ACTIONS = {"kill": _kill, "interrupt": _interrupt, "crash": _crash, "pause": _pause}
