"""The guard's work after a shell command and at the end of a turn. It blocks nothing."""

from __future__ import annotations

import os

from cody.base.core import clock
from cody.base.messages import joined, msg
from cody.guards import verdicts as history
from cody.guards.baseline import Baseline, audit
from cody.guards.places import session_state
from cody.guards.verdicts import rotate_default_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.guards.calls import Call
    from cody.hooks.hosts import Claude
    from cody.hooks.payload import Answer
    from cody.hooks.policies import Policies

SESSION_LIFE = 30 * clock.DAY
SHOWN = 8


def after_call(host: Claude, call: Call, policies: Policies) -> Answer:
    """Record a success for `prerequisite`, and tell of protected files that have changed."""
    folders = policies.folders
    if any(map(history.needs_history, policies.found)) and host.call_succeeded():
        file = session_state(folders, host.session, "succeeded")
        history.note_success(file, call, host.field("tool_response"))
    found = [each for policy in policies.found for each in audit(folders, policy, thorough=False)]
    paths = [finding.path for finding in found if finding.path]
    if not paths:
        return {}
    names = joined(", ", [*paths[:SHOWN], "…" * (len(paths) > SHOWN)])
    return host.tell(policies.shown(msg("guard.changed_by_command", paths=names)))


def end_turn(policies: Policies) -> Answer:
    folders = policies.folders
    for policy in policies.found:
        audit(folders, policy, thorough=True)
        Baseline(folders, policy).expect_no_more()
    sessions = os.path.dirname(session_state(folders, "", ""))
    for entry in os.scandir(sessions) if os.path.isdir(sessions) else ():
        if entry.stat().st_mtime < clock.now() - SESSION_LIFE:
            os.unlink(entry.path)
    rotate_default_log(folders)
    return {}
