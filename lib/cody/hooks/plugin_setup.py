"""`/cody-setup` where the environment is there already. `marketplace` has the other cases."""

from __future__ import annotations

import sys

from cody.hooks.payload import reply
from cody.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.base.core.paths import Folders


def main(folders: Folders) -> int:
    if Session(folders).payload["hook_event_name"] == "SessionStart":
        return 0
    from cody.hooks.marketplace import guidance

    text = guidance([sys.executable, folders.config, folders.state])
    return reply({"continue": False, "stopReason": text})
