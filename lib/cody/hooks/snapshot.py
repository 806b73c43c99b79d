"""The snapshot for a hook: read at once, or made again by the slow path after a config edit."""

from __future__ import annotations

import os

from cody.base.core.errors import CodyError
from cody.base.core.files import stamp
from cody.base.core.snapshot import read_snapshot
from cody.hooks.launch import full_python
from cody.hooks.session import read_note, write_note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cody.base.core.paths import Folders
    from cody.base.core.snapshot import Snapshot


def current_snapshot(folders: Folders) -> Snapshot | None:
    """The snapshot, or None before `cody setup` and while the config or ledger is unreadable."""
    snapshot = read_snapshot(folders)
    if snapshot and all(stamp(p) == seen for p, seen in snapshot["session"]["sources"].items()):
        return snapshot
    if not os.path.exists(folders.config_file) or config_fault(folders):
        return None
    full_python()
    from cody.base.config.user import load_config

    seen = stamp(folders.config_file)
    try:
        config = load_config(folders)
    except CodyError as error:
        from cody.base.core.secrets import mask

        write_note(_fault_file(folders), {"stamp": seen, "message": mask(str(error))})
        return None
    import sqlite3

    from cody.runs.services import Services

    try:
        with Services(config) as services:
            return services.publish()
    except (CodyError, OSError, sqlite3.Error):
        return None


def users_language(folders: Folders) -> str:
    snapshot = current_snapshot(folders)
    return str(snapshot["session"]["language"]) if snapshot else "en"


def config_fault(folders: Folders) -> dict[str, Any]:
    """What is wrong with the config as it is now. Remembered, so that it is parsed only once."""
    fault = read_note(_fault_file(folders))
    return fault if fault.get("stamp", ()) == stamp(folders.config_file) else {}


def unmentioned_config_fault(folders: Folders) -> str | None:
    """The config's fault, if the user has not been told of it yet."""
    fault = config_fault(folders)
    if not fault or fault.get("mentioned"):
        return None
    write_note(_fault_file(folders), {**fault, "mentioned": True})
    return str(fault["message"])


def _fault_file(folders: Folders) -> str:
    return os.path.join(folders.state, "config-fault.json")
