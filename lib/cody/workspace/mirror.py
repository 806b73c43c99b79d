"""A folder of links to a copy, which the sandbox shows in the place of the user's tree.

Absolute paths to the original, as in an editable install, then lead to the copy. One mount does
that for any number of files.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from cody.workspace.copy import Workspace
from cody.workspace.entries import is_folder, status_of
from cody.workspace.removal import remove_folder


def mirror_folder(workspace: Workspace) -> Path:
    return workspace.folder / "mirror"


def make_mirror(workspace: Workspace, mounts: Iterable[Path]) -> None:
    """The places of `mounts` are left free."""
    root, mirror = workspace.root, mirror_folder(workspace)
    free = {mount.relative_to(root) for mount in mounts if root in mount.parents}
    above = {parent for mount in free for parent in mount.parents}
    remove_folder(mirror)
    waiting = [Path()]
    while waiting:
        folder = waiting.pop()
        (mirror / folder).mkdir()
        for path in {folder / name for name in os.listdir(workspace.copy / folder)} - free:
            if path not in above:
                (mirror / path).symlink_to(workspace.copy / path)
            elif is_folder(status_of(workspace.copy / path)):
                waiting.append(path)
