"""The gauntlet's hook for UserPromptSubmit and Stop. Projects without it pay only for this file."""

from __future__ import annotations

from cody.hooks.launch import full_python
from cody.hooks.payload import reply
from cody.hooks.project import GAUNTLET_NOTE, gauntlet_may_be_on, session_root
from cody.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.paths import Folders
    from cody.hooks.payload import Answer


def main(folders: Folders) -> int:
    return reply(respond(Session(folders)))


def respond(session: Session) -> Answer:
    root = session_root(session)
    if not gauntlet_may_be_on(root) and not session.recall(GAUNTLET_NOTE):
        return {}
    full_python()
    from cody.hooks.gauntlet_turn import serve

    return serve(session, root)
