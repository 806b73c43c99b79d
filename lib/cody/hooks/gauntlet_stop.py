"""The gauntlet's hook for UserPromptSubmit and Stop. Projects without it pay only for this file."""

from __future__ import annotations

import os

from cody.core.files import MB
from cody.hooks.launch import full_python
from cody.hooks.project import session_root
from cody.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.core.paths import Folders

NOTE = "gauntlet"


def main(folders: Folders) -> int:
    session = Session(folders)
    root = session_root(session)
    if may_be_on(root) or session.recall(NOTE):
        full_python()
        from cody.hooks.gauntlet_turn import serve

        serve(session, root)
    return 0


def may_be_on(root: str) -> bool:
    """By the text alone, because parsing the file would cost more than all the rest."""
    try:
        with open(os.path.join(root, "cody.toml"), "rb") as file:
            return b"stop_hook=true" in file.read(MB).translate(None, b" \t\"'")
    except OSError:
        return False
