"""Settling a leg, and completing whatever a kill or the clock has left open.

Every command comes through here, so the usual case loads nothing that a repair would need.
"""

from __future__ import annotations

import contextlib
import os
from functools import partial
from pathlib import Path

from cody.core import clock
from cody.core.bugs import as_cody_error
from cody.core.faults import reached
from cody.core.locks import is_held
from cody.core.paths import Folders
from cody.messages import msg
from cody.runs import state
from cody.services import Services
from cody.store.records import LANDING_PREFIX, Run


def settle(services: Services, run: Run) -> Run:
    """Save the run's outcome, then release its hold. Returns the run with its final cost.

    In this order a kill between the two loses no outcome, and `recover` releases the hold.
    """
    from cody.runs.inbox import close_inbox

    run.ended_at = clock.now()
    close_inbox(run, Path(services.folders.run(run.id)))
    services.runs.save(run)
    reached("leg.recorded")
    services.ledger.settle(run.id)
    return services.runs.find(run.id)


def journals_folder(folders: Folders) -> Path:
    return Path(folders.state, "journals")


def rollbacks_folder(folders: Folders) -> Path:
    """Holds each run as it was before the attempt to resolve its conflict that is under way."""
    return Path(folders.state, "resolving")


def held_runs(services: Services) -> set[str]:
    return {hold.run_id for hold in services.ledger.open_holds()}


def recover(services: Services) -> list[str]:
    """Deal with dead supervisors, expired questions and interrupted applies. Returns the news."""
    live = services.runs.newest(("running", "waiting"))
    due = {run.id for run in live if run.status == "running" or state.has_expired(run)}
    due |= {path.name for path in rollbacks_folder(services.folders).glob("*")}
    news = []
    for run_id in due | held_runs(services):
        try:
            if not is_held(services.folders.run_lock(run_id)):
                _take_over(services, run_id)
        except Exception as error:  # one damaged run must not stop every command
            news.append(msg("workspace.unsettled", run=run_id, error=as_cody_error(error)))
    return [*news, *_settle_journals(services)]


def _settle_journals(services: Services) -> list[str]:
    journals = journals_folder(services.folders)
    if not journals.is_dir() or not os.listdir(journals):
        return []
    from cody.workspace.apply import finish_interrupted

    return finish_interrupted(journals, partial(_was_recorded, services))


def _was_recorded(services: Services, run_id: str, action: str) -> bool:
    if run_id.startswith(LANDING_PREFIX):
        return bool(services.runs.of_landing(run_id)) == (action == "apply")
    return (services.runs.find(run_id).status == "applied") == (action == "apply")


def _take_over(services: Services, run_id: str) -> None:
    from cody.confine.tree import end_tree
    from cody.runs.folder import Busy, RunFolder

    folder = RunFolder(services.folders, run_id)
    with contextlib.suppress(Busy), folder.owned():
        run = services.runs.get(run_id)  # it may have ended by itself since the first look
        if run and state.has_expired(run):
            state.stop(run, "unanswered", msg("runs.unanswered"))
            services.runs.save(run)
        elif run and run.status == "running":
            end_tree(run.id)
            folder.remove_temp()
            with contextlib.suppress(Exception):  # it may have no copy; its hold is freed anyway
                folder.freeze_patch(run)
            state.stop(run, "supervisor_died", msg("runs.supervisor_died"))
            settle(services, run)
        if (rollbacks_folder(services.folders) / run_id).exists():
            from cody.runs.rollback import Rollback

            Rollback(services, run_id, outlives_a_kill=True).restore()
        services.ledger.settle(run_id)
