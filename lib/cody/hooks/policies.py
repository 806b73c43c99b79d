"""The policies that a tool call falls under, from the cache where it has them."""

from __future__ import annotations

import os

from cody.base.core.roots import project_root, project_roots
from cody.guards.cache import cached_policy
from cody.guards.places import spellings
from cody.hooks.launch import full_python

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from cody.base.core.paths import Folders
    from cody.guards.calls import Call
    from cody.guards.model import Policy


class Policies:
    """The first of `found` is the policy of the folder where the agent is."""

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

    def _add_working_folder(self, folder: str) -> None:
        self.add_folders([folder])
        if not self.found:
            self.found.append(policy := self._load(None))
            policy["root"] = project_root(folder) if policy["layers"] else folder

    def add_call(self, places: Sequence[str], call: Call) -> None:
        self._add_working_folder(call.cwd)
        edited = (path for edit in call.edits for path in (edit.source, edit.path) if path)
        around = (os.path.dirname(form) for path in edited for form in spellings(path))
        self.add_folders([*places, *around])

    def are_empty(self) -> bool:
        return not any(p["has_project"] or p["layers"] or p["faults"] for p in self.found)

    def shown(self, message: str) -> str:
        """A message as the host gets it: in the user's language, masked, and safe to print."""
        from cody.base.core.secrets import mask
        from cody.base.core.text import printable
        from cody.base.messages import localized

        language = self.found[0]["language"] if self.found else "en"
        return printable(mask(localized(message, language)))

    def _load(self, root: str | None) -> Policy:
        if policy := cached_policy(self.folders, root):
            return policy
        full_python()
        from cody.guards.layers import compile_policy

        self.fresh.append(compile_policy(self.folders, root))
        return self.fresh[-1]
