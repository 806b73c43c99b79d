"""The back ends, behind one protocol."""

from __future__ import annotations

import importlib
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from cody.confine.access import Confinement, Wrapped

PROBED = "sandbox.json"  # in the state folder
_BY_PLATFORM: dict[str, list[str]] = {
    "linux": ["bubblewrap", "landlock"],
    "darwin": ["seatbelt"],
    "win32": ["srt"],
}


class Backend(Protocol):
    """A module of this package that has the back end's name."""

    def wrap(
        self,
        command: Sequence[str] | str,
        confinement: Confinement,
        cwd: Path,
        env: Mapping[str, str],
    ) -> AbstractContextManager[Wrapped]:
        """The command as it is to be started. Ports and domains are open until the block ends."""


def backend_of(confinement: Confinement) -> Backend:
    return importlib.import_module(f"cody.confine.{confinement.backend}")


def usual_backends() -> list[str]:
    """Those of this platform, the best first."""
    return _BY_PLATFORM.get(sys.platform, [])


def is_known_to_fail(state: Path) -> bool:
    """Whether the last probe found no back end that works."""
    try:
        return json.loads((state / PROBED).read_bytes())["backend"] is None
    except (OSError, ValueError, LookupError, TypeError):
        return False
