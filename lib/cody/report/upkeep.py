"""What follows a change of the ledger: notices, and the dashboard that is kept current."""

from __future__ import annotations

import contextlib
import sys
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
        if due:
            _start_errand(ledger, due)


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
    from cody.process.tree import start

    folders = ledger.folders
    command = [sys.executable, "-I", "-m", "cody.report.errand", folders.config, folders.state]
    errand = start(
        [*command, *map(str, notices)], cwd=Path.home(), env=without_secrets(), stdout=DEVNULL
    )
    # A caller that lives for days must not collect zombies.
    threading.Thread(target=errand.wait, daemon=True).start()
