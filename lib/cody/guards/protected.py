"""Protected paths, and the policy's own files, which always are."""

from __future__ import annotations

import os

from cody.base.core.findings import BLOCKED, Finding, binding
from cody.base.core.globs import matches, walk
from cody.base.messages import msg
from cody.guards.places import relative, spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from cody.guards.model import Policy

RULE = "protected-path"
POLICY_FILES = (
    "/cody.toml",
    "/.cody/",
    "/.claude/settings.json",
    "/.claude/settings.local.json",
    "/.codex/hooks.json",
    "/.codex/config.toml",
    "/.codex/rules/",
    "/.grok/hooks/",
)
POLICY_MESSAGE = "guard.policy_file"
MESSAGE = "guard.protected"


class ProtectedPaths:
    """Patterns that hold from one folder down."""

    def __init__(self, base: str, patterns: Sequence[str], message: str, binds: bool) -> None:
        self.base = base
        self.patterns = patterns
        self.message = message
        self.binds = binds

    def find(self, forms: Sequence[str]) -> str | None:
        """The protected path that one of these spellings stands for."""
        for path in forms:
            for name in (relative(path, self.base), *self._through_links(path)):
                if name and matches(name, self.patterns):
                    return name
        return None

    def _through_links(self, path: str) -> Iterator[str]:
        """The names that `path` has through protected paths that are links."""
        for pattern in self.patterns:
            name = pattern.strip("/")
            link = os.path.join(self.base, name)
            if (
                os.path.islink(link)
                and (rest := relative(path, os.path.realpath(link))) is not None
            ):
                yield f"{name}/{rest}".rstrip("/")

    def find_below(self, folder: str, only: Sequence[str]) -> str | None:
        """A protected file below `folder`, among those that `only` names."""
        start = "" if relative(self.base, folder) is not None else relative(folder, self.base)
        entries = () if start is None else walk(self.base, self.patterns, start)
        for name, is_file in entries:
            if is_file and matches(name, only or ["*"]):
                return name
        return None


def protections(policy: Policy) -> list[ProtectedPaths]:
    root = policy["root"]
    found = [
        ProtectedPaths(os.path.dirname(path), ["/" + os.path.basename(path)], POLICY_MESSAGE, binds)
        for path, binds in policy["own_files"].items()
    ]
    if policy["has_project"]:
        found.append(ProtectedPaths(root, POLICY_FILES, POLICY_MESSAGE, False))
    for layer in policy["layers"]:
        found.append(ProtectedPaths(root, layer["protected"], MESSAGE, layer["name"] == "managed"))
    return [each for each in found if each.patterns]


def judge_path(
    protected: Sequence[ProtectedPaths], root: str, path: str, below: Sequence[str] | None = None
) -> Iterator[Finding]:
    """The findings for a change of `path` and, with `below`, of all or those names inside it."""
    forms = spellings(path)
    is_folder = below is not None and os.path.isdir(path) and not os.path.islink(path)
    for paths in protected:
        name = paths.find(forms)
        if name is None and is_folder:
            name = paths.find_below(forms[-1], below or ())
        if name is not None:
            shown = name if paths.base == root else os.path.join(paths.base, name)
            yield binding(Finding(BLOCKED, RULE, msg(paths.message), shown), paths.binds)
