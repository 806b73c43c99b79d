"""What follows a change of the ledger: notices, and the dashboard that is kept current."""

from __future__ import annotations

import contextlib
import threading
from pathlib import Path

from cody.core import clock
from cody.credit.ledger import Ledger
from cody.store.outbox import Outbox
from cody.store.records import Run


def after_change(ledger: Ledger, ended: Run | None = None) -> None:
    """Never raises, and never waits for a service. Call it outside a transaction."""
    due: list[int] = []
    with contextlib.suppress(Exception):
        due = _due_notices(ledger, ended)
    with contextlib.suppress(Exception):
        if due or (ledger.config.settings.dashboard.path and not ended):
            _start_errand(ledger, due)
    with contextlib.suppress(Exception):
        if ended:  # whoever sees a run end finds it on the page
            refresh_dashboard(ledger)


def refresh_dashboard(ledger: Ledger) -> None:
    if ledger.config.settings.dashboard.path:
        from cody.report.dashboard.page import default_page, write_dashboard

        write_dashboard(ledger, default_page(ledger.config))


def _due_notices(ledger: Ledger, ended: Run | None) -> list[int]:
    if not ledger.config.current().settings.notify.urls:
        return []
    from cody.report.notices import queue_notices

    with ledger.changing(publish=False):
        queue_notices(ledger, ended)
        return Outbox(ledger.database).claim(clock.now())


def _start_errand(ledger: Ledger, notices: list[int]) -> None:
    from subprocess import DEVNULL

    from cody.process.environment import without_secrets
    from cody.process.python import python_command
    from cody.process.tree import start

    folders = ledger.folders
    command = python_command(
        "cody.report.errand", folders.config, folders.state, *map(str, notices)
    )
    errand = start(command, cwd=Path.home(), env=without_secrets(), stdout=DEVNULL)
    # A caller that lives for days must not collect zombies.
    threading.Thread(target=errand.wait, daemon=True).start()
