"""The short-lived process that does the slow part of `updates`, while its caller goes on.

Its arguments are the config folder, the state folder, and the numbers of the notices to send.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading

from cody.config.user import load_config
from cody.core.paths import Folders
from cody.notify.updates import refresh_dashboard
from cody.services import Services
from cody.store.outbox import FIRST_RETRY

LIFETIME = FIRST_RETRY - 20


def main() -> None:
    config_folder, state_folder, *notices = sys.argv[1:]
    watchdog = threading.Timer(LIFETIME, os._exit, [1])
    watchdog.daemon = True
    watchdog.start()
    with Services(load_config(Folders(config_folder, state_folder))) as services:
        with contextlib.suppress(Exception):  # the notices must go out even so
            refresh_dashboard(services)
        if notices:
            from cody.notify.delivery import deliver

            deliver(services, [int(number) for number in notices])
