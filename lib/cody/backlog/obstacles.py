"""What keeps a queued task from starting: its parents, its branch, or the pace."""

from __future__ import annotations

import functools
from pathlib import Path

from cody.core.route import Route
from cody.credit.balance import pace
from cody.messages import msg
from cody.runs import state
from cody.services import Services
from cody.store.queue import Entry
from cody.store.records import Run
from cody.workspace.git import current_branch


def has_spare_credit(services: Services, route: Route) -> bool:
    """Whether spending now takes only credit that would otherwise expire."""
    with services.ledger.history(or_local=True) as history:
        todays = pace(history, route, services.ledger.credit, route.now)
    return todays is not None and (route.burning or route.standing["spent_today"] < todays)


class Obstacles:
    """Judges entries at one moment, and asks about each parent and project once."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._has_spare: bool | None = None
        self._run = functools.cache(services.runs.find)
        self._branch = functools.cache(lambda root: current_branch(Path(root)))

    def of(self, entry: Entry) -> str | None:
        """Why the task must wait, in words that name the way out."""
        for parent in map(self._run, entry.parents):
            if parent.status in ("queued", "running", "waiting"):
                return msg("queue.waits_for", run=parent.id)
            if not _can_be_built_on(parent):
                fix = state.next_step(parent) or f"cody discard {entry.run_id}"
                return msg(
                    "queue.held_back", run=parent.id, status=state.status_word(parent), fix=fix
                )
        if entry.branch and Path(entry.root).is_dir() and self._branch(entry.root) != entry.branch:
            return msg("queue.waits_for_branch", branch=entry.branch)
        return None

    def of_money(self, entry: Entry, route: Route) -> str | None:
        """The same for the credit."""
        if entry.spare and route.expires_at is None:
            return msg("queue.never_spare")
        if entry.spare and self._has_spare is None:
            self._has_spare = has_spare_credit(self._services, route)
        if entry.spare and not self._has_spare:
            return msg("queue.waits_for_pace")
        if entry.budget > route.room + route.standing["held"]:
            return msg("queue.waits_for_credit")
        return None

    def patches_under(self, entry: Entry) -> list[str]:
        """The parents whose patches are not in the user's files yet."""
        return [
            it.id for it in map(self._run, entry.parents) if it.files and it.status != "applied"
        ]


def _can_be_built_on(parent: Run) -> bool:
    is_good = parent.finished and parent.has_patch and not state.is_failing(parent)
    return parent.status == "applied" or is_good
