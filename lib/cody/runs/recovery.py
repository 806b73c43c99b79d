"""Opening the ledger, and finishing first whatever a kill or the clock has left open.

Every command comes through here, so the usual case loads nothing that a repair would need.
"""

from __future__ import annotations

import contextlib
import os
import sys
from functools import partial
from pathlib import Path

from cody.config.user import load_config
from cody.core import clock
from cody.core.errors import CodyError
from cody.core.locks import is_held
from cody.core.paths import Folders
from cody.core.text import printable
from cody.services import Services
from cody.store.records import Run


def open_services(folders: Folders | None = None) -> Services:
    services = Services(load_config(folders))
    try:
        recover(services)
    except BaseException:
        services.close()
        raise
    return services


def journals_folder(folders: Folders) -> Path:
    return Path(folders.state, "journals")


def recover(services: Services) -> None:
    for run in services.runs.newest(("running", "waiting")):
        is_due = run.status == "running" or has_expired(run)
        if is_due and not is_held(services.folders.run_lock(run.id)):
            _take_over(services, run.id)
    journals = journals_folder(services.folders)
    if journals.is_dir() and os.listdir(journals):
        from cody.workspace.apply import finish_interrupted

        for news in finish_interrupted(journals, partial(_was_recorded, services)):
            print(f"cody: {printable(news)}", file=sys.stderr)


def has_expired(run: Run) -> bool:
    return run.status == "waiting" and clock.now() >= (run.answer_by or 0)


def _was_recorded(services: Services, run_id: str, action: str) -> bool:
    return (services.runs.find(run_id).status == "applied") == (action == "apply")


def _take_over(services: Services, run_id: str) -> None:
    from cody.process.tree import end_tree
    from cody.runs.folder import Busy, RunFolder
    from cody.runs.outcome import keep_patch, settle

    folder = RunFolder(services.folders, run_id)
    with contextlib.suppress(Busy), folder.owned():
        run = services.runs.find(run_id)  # it may have ended by itself since the first look
        if has_expired(run):
            run.status, run.reason = "expired", "Its questions were not answered in time."
            services.runs.save(run)
        elif run.status == "running":
            end_tree(run.id)
            folder.remove_temp()
            with contextlib.suppress(CodyError, OSError):  # an ask, or killed before its copy
                keep_patch(run, folder)
            run.status, run.finished = "orphan", False
            run.reason = "Its supervisor died. It was settled from its recorded requests."
            settle(services, run)
