"""Where a path really leads, and where the guard keeps its state."""

from __future__ import annotations

import os

from cody.base.core.roots import GUARDED_MARK
from cody.base.core.text import folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.paths import Folders


def is_guarded(root: str | None) -> bool:
    return root is not None and os.path.lexists(os.path.join(root, GUARDED_MARK))


def guard_state(folders: Folders) -> str:
    return os.path.join(folders.state, "guard")


def project_state(folders: Folders, root: str | None) -> str:
    """The folder for one project's compiled policy, baseline and witness."""
    # hashlib would cost a hook a third of a Python start.
    place = int.from_bytes(os.fsencode(os.path.normcase(root or "")), "big")
    return os.path.join(guard_state(folders), "projects", f"{place % (2**127 - 25):032x}")


def session_state(folders: Folders, session: str, kind: str) -> str:
    name = "".join(letter for letter in session[:80] if letter.isalnum() or letter == "-")
    return os.path.join(guard_state(folders), "sessions", f"{name}.{kind}")


def absolute(path: str, folder: str) -> str:
    """The path from `folder`. `..` stays, since after a link it leads elsewhere than it seems."""
    if os.name == "nt" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        path = f"{path[1]}:/{path[3:]}"  # as Git Bash writes a drive
    nameable = path.replace("\0", "").encode(errors="replace").decode()
    return os.path.join(folder, os.path.expanduser(nameable))


def spellings(path: str) -> list[str]:
    """The path as written, with the links above it followed, and with all links followed."""
    folder, name = os.path.split(path)
    forms = (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path))
    return list(dict.fromkeys(map(os.path.normpath, forms)))


def relative(path: str, folder: str) -> str | None:
    """The way from `folder` down to `path`, in any letter case. None if it lies elsewhere."""
    names, above = (each.rstrip(os.sep).split(os.sep) for each in (path, folder))
    if folded("/".join(names[: len(above)])) != folded("/".join(above)):
        return None
    return "/".join(names[len(above) :])
