"""Every tool call passes here. Where there is nothing to guard, little else is imported."""

from __future__ import annotations

import sys

from cody.base.core.errors import CodyError
from cody.base.core.roots import project_roots
from cody.guards.places import is_guarded
from cody.hooks.hosts import host_of
from cody.hooks.launch import log_error
from cody.hooks.payload import reply
from cody.hooks.policies import Policies
from cody.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.paths import Folders
    from cody.hooks.payload import Answer, Payload


def main(folders: Folders) -> int:
    try:
        session = Session(folders)
    except CodyError as error:
        return reply(after_failure(folders, {}, error))
    return reply(respond(session))


def respond(session: Session) -> Answer:
    policies = Policies(session.folders)
    try:
        host = host_of(session.payload, sys.argv[1:])
        call = host.call()
        policies.add_call(host.folders(), call)
        if policies.are_empty():
            return {}
        if host.event == "pretooluse":
            from cody.hooks.before_call import BeforeCall

            return BeforeCall(host, call, policies).answer()
        from cody.hooks.after_call import after_call, end_turn

        return end_turn(policies) if host.event == "stop" else after_call(host, call, policies)
    except Exception as error:
        return after_failure(session.folders, session.payload, error, policies)


def after_failure(
    folders: Folders, payload: Payload, error: Exception, policies: Policies | None = None
) -> Answer:
    """Deny the call in a guarded project. Anywhere else, raise the error for the log."""
    host, policies = host_of(payload, sys.argv[1:]), policies or Policies(folders)
    roots = [*policies.roots, *(root for place in host.folders() for root in project_roots(place))]
    if host.event != "pretooluse" or not any(map(is_guarded, roots)):
        raise error
    from cody.base.messages import msg

    log_error(folders)
    key = "guard.lacks_library" if isinstance(error, ImportError) else "guard.failed"
    return host.deny(policies.shown(msg(key, error=str(error))))
