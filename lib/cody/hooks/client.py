"""The client, for the few hooks that need more than the snapshot."""

from __future__ import annotations

from cody.hooks.launch import full_python

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.client import Client
    from cody.hooks.session import Session


def session_client(session: Session) -> Client:
    full_python()
    from cody.client import Client

    return Client(session.payload.get("cwd") or ".", folders=session.folders, offline=True)
