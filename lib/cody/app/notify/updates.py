"""What follows a change of the ledger: notices, and the dashboard that is kept current."""

from __future__ import annotations

import contextlib
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from cody.base.core import clock
from cody.base.store.outbox import Outbox
from cody.base.store.records import Run
from cody.runs.services import Services

if TYPE_CHECKING:
    from cody.app.report.digest import Digest


def after_change(services: Services, ended: Run | None = None) -> None:
    """Never raises, and never waits for a service. Call it outside a transaction."""
    due: list[int] = []
    with contextlib.suppress(Exception):
        due = _due_notices(services, ended)
    with contextlib.suppress(Exception):
        if due or (services.config.settings.dashboard.path and not ended):
            _start_sender(services, due)
    with contextlib.suppress(Exception):
        if ended:  # whoever sees a run end finds it on the page
            refresh_dashboard(services)


def after_batch(services: Services, digest: Digest) -> None:
    """Send one notice for all that a batch of the queue did."""
    with contextlib.suppress(Exception):
        if digest.runs and services.config.settings.notify.urls:
            from cody.app.notify.notices import queue_batch_notice

            queue_batch_notice(services, digest)
    after_change(services)


def refresh_dashboard(services: Services) -> None:
    if services.config.settings.dashboard.path:
        from cody.app.report.dashboard.page import write_dashboard
        from cody.app.report.dashboard_place import default_page

        write_dashboard(services, default_page(services.config))


def _due_notices(services: Services, ended: Run | None) -> list[int]:
    if not services.config.current().settings.notify.urls:
        return []
    from cody.app.notify.notices import queue_notices

    queue_notices(services, ended)
    return Outbox(services.database).claim(clock.now())


def _start_sender(services: Services, notices: list[int]) -> None:
    from subprocess import DEVNULL

    from cody.confine.programs import python_command
    from cody.confine.tree import start
    from cody.confine.variables import without_secrets

    folders = services.folders
    command = python_command(
        "cody.app.notify.sender", folders.config, folders.state, *map(str, notices)
    )
    sender = start(command, cwd=Path.home(), env=without_secrets(), stdout=DEVNULL)
    # A caller that lives for days must not collect zombies.
    threading.Thread(target=sender.wait, daemon=True).start()
