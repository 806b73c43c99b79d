"""The compiled policy, kept on disk until a file that it was made from changes."""

from __future__ import annotations

import os

from cody import __version__
from cody.base.core import fastjson
from cody.base.core.files import stamp, write_atomically
from cody.guards.places import project_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cody.base.core.paths import Folders
    from cody.guards.model import Policy

MANAGED_VARIABLE = "CODY_MANAGED_FOLDER"
DAMAGED = (OSError, ValueError, LookupError, TypeError, AttributeError)


def cached_policy(folders: Folders, root: str | None) -> Policy | None:
    try:
        with open(_file(folders, root), "rb") as file:
            key, policy = fastjson.loads(file.read())
        current = all(stamp(path) == seen for path, seen in policy["sources"].items())
        for fault in policy["faults"]:
            from cody.base.messages import from_json

            fault["message"] = from_json(fault["message"])
        return policy if current and key == _cache_key(folders, root) else None
    except DAMAGED:
        return None


def keep_policy(folders: Folders, root: str | None, policy: Policy) -> None:
    import contextlib

    from cody.base.messages import to_json

    faults = [{**fault, "message": to_json(fault["message"])} for fault in policy["faults"]]
    content = fastjson.dumps([_cache_key(folders, root), {**policy, "faults": faults}])
    with contextlib.suppress(OSError):  # without the cache, the guard is only slower
        write_atomically(_file(folders, root), content.encode())


def known_logs(folders: Folders) -> Iterator[str]:
    """The verdict log of each policy that has been compiled."""
    import contextlib
    from pathlib import Path

    for file in Path(_file(folders, None)).parents[1].glob("*/policy.json"):
        with contextlib.suppress(*DAMAGED):
            yield fastjson.loads(file.read_bytes())[1]["log"]


def _file(folders: Folders, root: str | None) -> str:
    return os.path.join(project_state(folders, root), "policy.json")


def _cache_key(folders: Folders, root: str | None) -> list[object]:
    compiler = stamp(os.path.join(os.path.dirname(__file__), "layers.py"))
    return [__version__, compiler, root, folders.config, os.environ.get(MANAGED_VARIABLE)]
