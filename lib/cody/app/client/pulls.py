"""The client's functions for pull requests."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cody.app.client.base import Connection
from cody.app.notify.updates import after_change
from cody.app.report.views import View
from cody.base.core.errors import CodyError
from cody.base.messages import joined, msg
from cody.runs.services import Services

LOOK_EVERY = 600  # seconds
QUICK_PATIENCE = 5  # seconds, for a look that nobody has asked for


@dataclass(frozen=True)
class PullView(View):
    url: str
    branch: str
    run_ids: list[str]
    notes: list[str]


def pr(
    client: Connection,
    run_ids: Sequence[str],
    *,
    ready: bool = False,
    patch_hashes: Mapping[str, str] | None = None,
    on_progress: Callable[[str], None] = lambda text: None,
    **agreed: Any,
) -> PullView:
    """Push patches as one branch, and open or update its pull request: a draft, unless `ready`.

    `reviewed`, `accept_old_failures` and `accept_test_changes` are as for `land`.
    """
    from cody.forge.pulls import publish
    from cody.landing.outcome import LandOptions

    options = LandOptions(patch_hashes=patch_hashes or {}, on_progress=on_progress, **agreed)
    with client.opened() as services:
        names = [run_ids] if isinstance(run_ids, str) else run_ids or ["last"]
        runs = [client.find(services, name, "patch") for name in names]
        pull, notes = publish(services, runs, options, ready=ready)
        after_change(services)
    return PullView(pull.url, pull.branch, pull.runs, notes)


def pr_feedback(client: Connection, run_id: str, *, from_anyone: bool = False) -> str:
    """The unresolved comments and failing checks of a run's pull request, to pass to `revise`.

    Only the words of people with write access count, unless `from_anyone`.
    """
    from cody.forge.feedback import feedback_on
    from cody.forge.pulls import repository_of, settle_ended

    with client.opened() as services:
        run = client.find(services, run_id, "patch")
        settle_ended(services, [run])
        pull = services.runs.find(run.id).delivery.pull
    if not (pull and pull.is_open):
        raise CodyError(msg("forge.no_pull", run=run.id), code="no_pull_request")
    feedback = feedback_on(repository_of(Path(run.root), pull), pull, from_anyone=from_anyone)
    names = ", ".join(feedback.strangers)
    left_out = msg("forge.strangers", names=names) if names else ""
    if not feedback.text:
        raise CodyError(joined(" ", [msg("forge.no_feedback"), left_out]), code="no_feedback")
    if left_out:
        client.on_notice(left_out)
    return feedback.text


def follow_pulls(client: Connection) -> None:
    """Settle the runs whose pull requests have ended. GitHub is asked every ten minutes at most."""
    with client.opened() as services:
        if not client.offline:
            follow(services)


def follow(services: Services) -> None:
    looked = Path(services.folders.state, "pulls-seen")
    if looked.exists() and 0 <= time.time() - looked.stat().st_mtime < LOOK_EVERY:
        return
    if runs := services.runs.with_open_pulls():
        from cody.forge.pulls import settle_ended

        looked.touch()
        deadline = time.monotonic() + QUICK_PATIENCE
        for run in runs:
            with contextlib.suppress(CodyError):  # `cody pr` says what is wrong
                settle_ended(services, [run], QUICK_PATIENCE)
                continue
            if time.monotonic() > deadline:
                return
