"""Every tool call passes here. Where there is nothing to guard, little else is imported."""

from __future__ import annotations

import os
import sys

from cody.core.roots import project_root, project_roots
from cody.hooks.hosts import host_of
from cody.hooks.launch import append_to_log, full_python
from cody.hooks.payload import read_payload
from cody.policy.cache import cached_policy
from cody.policy.places import is_guarded, spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cody.core.paths import Folders
    from cody.hooks.hosts import Claude
    from cody.policy.calls import Call
    from cody.policy.model import Policy


class Policies:
    """Those that a call falls under. The first is that of the folder where the agent is."""

    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.roots: list[str | None] = []
        self.found: list[Policy] = []
        self.fresh: list[Policy] = []  # compiled just now, since one of their files has changed

    def add_folders(self, places: Iterable[str]) -> None:
        roots = [root for place in dict.fromkeys(places) for root in project_roots(place)]
        new = [root for root in dict.fromkeys(roots) if root not in self.roots]
        self.roots += new
        self.found += map(self._load, new)

    def add_place_of_work(self, folder: str) -> None:
        self.add_folders([folder])
        if not self.found:
            self.found.append(policy := self._load(None))
            policy["root"] = project_root(folder) if policy["layers"] else folder

    def add_call(self, host: Claude, call: Call) -> None:
        self.add_place_of_work(host.cwd)
        edited = (path for edit in call.edits for path in (edit.source, edit.path) if path)
        around = (os.path.dirname(form) for path in edited for form in spellings(path))
        self.add_folders([*host.folders(), *around])

    def are_empty(self) -> bool:
        return not any(p["has_project"] or p["layers"] or p["faults"] for p in self.found)

    def _load(self, root: str | None) -> Policy:
        if policy := cached_policy(self.folders, root):
            return policy
        full_python()
        from cody.policy.layers import compile_policy

        self.fresh.append(compile_policy(self.folders, root))
        return self.fresh[-1]


def main(folders: Folders) -> int:
    policies = Policies(folders)
    host = host_of({}, sys.argv[1:])
    try:
        host = host_of(read_payload(), sys.argv[1:])
        call = host.call()
        policies.add_call(host, call)
        if policies.are_empty():
            return 0
        from cody.hooks.guarding import Guarding

        return Guarding(host, call, policies).answer()
    except Exception as error:
        roots = [*policies.roots, *(r for place in host.folders() for r in project_roots(place))]
        if host.event != "pretooluse" or not any(map(is_guarded, roots)):
            raise
        return host.deny(_failure(folders, error))


def _failure(folders: Folders, error: Exception) -> str:
    import traceback

    from cody.core.secrets import mask

    append_to_log(folders, "hook-errors.log", mask(traceback.format_exc()))
    return mask(
        f"cody's guard failed, so it blocks every call in this project: {error}\n"
        "The user can run `cody explain` or `cody docs troubleshooting` in their own terminal."
    )
