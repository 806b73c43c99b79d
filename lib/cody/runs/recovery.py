"""Completes whatever a kill or the clock has left open.

Every command comes through here, so the usual case loads nothing that a repair would need.
"""

from __future__ import annotations

import contextlib
import os
from functools import partial
from pathlib import Path

from cody.base.core.bugs import as_cody_error
from cody.base.core.files import is_held
from cody.base.messages import msg
from cody.base.store.records import LANDING_PREFIX
from cody.base.store.runs import RunRecords
from cody.money.credit.ledger import Ledger
from cody.runs import state
from cody.runs.services import Services


def held_runs(ledger: Ledger) -> set[str]:
    return {hold.run_id for hold in ledger.open_holds()}


def recover(services: Services) -> list[str]:
    """Deal with dead supervisors, expired questions and interrupted applies. Returns the news."""
    live = services.runs.newest(("running", "waiting"))
    due = {run.id for run in live if run.status == "running" or state.has_expired(run)}
    for marks in (services.folders.rollbacks, services.folders.at_work):
        due |= {path.name for path in Path(marks).glob("*")}
    news = []
    for run_id in due | held_runs(services.ledger):
        try:
            if not is_held(services.folders.run_lock(run_id)):
                _take_over(services, run_id)
        except Exception as error:  # one damaged run must not stop every command
            news.append(msg("workspace.unsettled", run=run_id, error=as_cody_error(error)))
    return [*news, *_settle_journals(services)]


def _settle_journals(services: Services) -> list[str]:
    journals = Path(services.folders.journals)
    if not journals.is_dir() or not os.listdir(journals):
        return []
    from cody.workspace.apply.writing import finish_interrupted

    return finish_interrupted(journals, partial(_was_recorded, services.runs))


def _was_recorded(records: RunRecords, run_id: str, action: str) -> bool:
    if run_id.startswith(LANDING_PREFIX):
        return bool(records.of_landing(run_id)) == (action == "apply")
    return (records.find(run_id).status == "applied") == (action == "apply")


def _take_over(services: Services, run_id: str) -> None:
    from cody.confine.tree import end_tree
    from cody.runs.folder import Busy, RunFolder
    from cody.runs.leg import settle

    folder = RunFolder(services.folders, run_id)
    with contextlib.suppress(Busy), folder.owned():
        end_tree(run_id)
        folder.remove_temp()
        run = services.runs.get(run_id)  # it may have ended by itself since the first look
        if run and state.has_expired(run):
            state.stop(run, "unanswered", msg("runs.unanswered"))
            services.runs.save(run)
        elif run and run.status == "running":
            with contextlib.suppress(Exception):  # it may have no copy; its hold is freed anyway
                folder.freeze_patch(run)
            state.stop(run, "supervisor_died", msg("runs.supervisor_died"))
            settle(services, run)
        if (Path(services.folders.rollbacks) / run_id).exists():
            from cody.runs.rebasing import Rollback

            Rollback(services, run_id, outlives_a_kill=True).restore()
        services.ledger.settle(run_id)
