"""A person's word that, for a while, they are watching: blocks become `witnessed`."""

from __future__ import annotations

import os

from cody.base.core import clock
from cody.base.core.files import write_atomically
from cody.base.core.findings import WITNESSED
from cody.guards.places import project_state, session_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cody.base.core.findings import Finding
    from cody.base.core.paths import Folders
    from cody.guards.model import Policy

SET_FOR_AN_AGENT = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GROK_WORKSPACE_ROOT")


class Witness:
    """The witness of one session, or of the whole project if it was given in a terminal."""

    def __init__(self, folders: Folders, policy: Policy, session: str = "") -> None:
        self._seconds = policy["witness_minutes"] * 60
        self._files = [os.path.join(project_state(folders, policy["root"]), "witness")]
        if session:
            self._files.append(session_state(folders, session, "witness"))

    def begin(self) -> None:
        write_atomically(self._files[-1], f"{clock.now()} {self._seconds}".encode())

    def end(self) -> None:
        for file in filter(os.path.exists, self._files):
            os.unlink(file)

    def seconds_left(self) -> float:
        return max(map(self._left, self._files))

    def _left(self, file: str) -> float:
        try:
            with open(file, "rb") as word:
                began, granted = map(float, word.read(100).split())
        except (OSError, ValueError):
            return 0
        passed = clock.now() - began
        return max(min(granted, self._seconds) - passed, 0) if passed >= 0 else 0

    def lift(self, findings: Sequence[Finding]) -> bool:
        """Lift all blocks or none, so that a call that did not run is not logged as witnessed."""
        blocks = [finding for finding in findings if finding.blocking]
        if not blocks or any(finding.binding for finding in blocks) or not self.seconds_left():
            return False
        for finding in blocks:
            finding.verdict = WITNESSED
        return True
