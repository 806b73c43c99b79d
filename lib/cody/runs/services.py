"""The config, the run records and the money ledger, opened together for one command."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cody.base.config.live import LiveConfig
from cody.base.config.tiers import tier_named
from cody.base.config.user import Config
from cody.base.core import snapshot
from cody.base.core.errors import CodyError
from cody.base.core.files import stamp, write_atomically
from cody.base.core.text import folded
from cody.base.store.database import Database
from cody.base.store.queue import QueueRows
from cody.base.store.records import Run
from cody.base.store.runs import RunRecords
from cody.base.store.sharing import is_sharing
from cody.confine.backends import PROBED, is_known_to_fail
from cody.money.credit.ledger import Ledger

if TYPE_CHECKING:
    from cody.base.core.snapshot import LiveRun, Snapshot
    from cody.money.credit.shared import SharedLedger


class Services:
    """Keeps the hooks' snapshot in step with every change to the runs or the money."""

    def __init__(self, config: Config, *, offline: bool = False) -> None:
        self._offline = offline
        self.folders = config.folders
        self.live = LiveConfig(config)
        self.database = Database(config.folders.ledger)
        self.local_ledger = Ledger(self.database, self.live, self._publish_at_commit)
        self.runs = RunRecords(self.database, self.local_ledger.costs, self._publish_at_commit)
        self.queue = QueueRows(self.database)
        self._shared: SharedLedger | None = None
        try:
            self.shared_ledger()
        except CodyError:
            self.close()
            raise

    def __enter__(self) -> Services:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._shared:
            self._shared.close()
        self.database.close()

    @property
    def ledger(self) -> Ledger:
        return self.shared_ledger() or self.local_ledger

    def shared_ledger(self) -> SharedLedger | None:
        """The shared ledger, if this machine uses one now. Nothing is sent to it."""
        with contextlib.suppress(CodyError):
            self.live.refresh()
        is_shared = self.live.ledger_url or is_sharing(self.database)
        if is_shared and not self._shared:
            from cody.money.credit.shared import SharedLedger

            self._shared = SharedLedger(
                self.database, self.live, self._publish_at_commit, offline=self._offline
            )
        elif not is_shared:
            self.forget_shared_ledger()
        return self._shared

    def forget_shared_ledger(self) -> None:
        """Close it. The next use opens whichever ledger this machine has by then."""
        shared, self._shared = self._shared, None
        if shared:
            shared.close()

    @property
    def config(self) -> Config:
        """The user's config, with a shared ledger's `[credit]` in place of the file's."""
        config = self.live.config
        if not self._shared:
            return config
        settings = config.settings.model_copy(update={"credit": self._shared.credit})
        return dataclasses.replace(config, settings=settings)

    @property
    def key(self) -> str | None:
        return self.live.key

    def publish(self) -> Snapshot:
        """Write the snapshot now, from the config as it is now."""
        with self.database.transaction():
            self.ledger.refresh()
            return self._write_snapshot()

    def _publish_at_commit(self) -> None:
        # Inside the transaction, so that no other process's older snapshot can land after it.
        self.database.before_commit(self._write_snapshot)

    def _write_snapshot(self) -> Snapshot:
        standing = self.ledger.last_standing()
        published: Snapshot = {
            "format": snapshot.FORMAT,
            "sources": {
                self.folders.config_file: self.config.read_stamp,
                str(self.config.key_file): self.live.key_stamp,
            },
            "standing": standing,
            "runs": [_live_run(run) for run in self.runs.newest(("running", "waiting"))],
            "queued": self.queue.backlog()[0],
            "finished": self.queue.unreviewed(),
            "session": hook_settings(self.config),
        }
        try:
            write_atomically(self.folders.snapshot, json.dumps(published).encode())
        except OSError:
            # The change itself must go through, and no snapshot is better than a stale one.
            with contextlib.suppress(OSError):
                os.unlink(self.folders.snapshot)
        return published


def _live_run(run: Run) -> LiveRun:
    return {
        "id": run.id,
        "status": run.status,
        "cost": run.cost,
        "emergency": run.progress.emergency is not None,
        "questions": len(run.progress.questions),
        "answer_by": run.progress.answer_by,
    }


def hook_settings(config: Config) -> dict[str, Any]:
    settings = config.settings
    gate, worker = settings.gate, settings.worker
    return {
        "sources": {
            path: stamp(path)
            for path in _paths(
                config, [worker.tier_table, os.path.join(config.folders.state, PROBED)]
            )
        },
        "language": settings.language,
        "gate": {
            "enabled": settings.credit.kind == "plan" if gate.enabled is None else gate.enabled,
            "agents": list(gate.agents.items()),
            "budgets": _budgets(config),
            "files": _paths(config, [*worker.rule_files]),
            "project_files": {
                folded(name): _paths(config, [*project.rule_files])
                for name, project in settings.projects.items()
            },
            "copy_limit_mb": settings.copying.limit_mb,
        },
        "tail": settings.tail.model_dump(),
    }


def _paths(config: Config, written: list[str | None]) -> list[str]:
    return [str(config.path(name)) for name in written if name]


def _budgets(config: Config) -> dict[str, int]:
    """Of each target that can start, so that the gate never recommends one that cannot."""
    settings = config.settings
    budgets = {"consult": settings.gate.consult_budget}
    if settings.worker.sandbox == "required" and is_known_to_fail(Path(config.folders.state)):
        return budgets
    for name in settings.tiers:
        with contextlib.suppress(CodyError):
            tier = tier_named(config, name)
            config.priced_model(tier.model)
            budgets[name] = tier.budget
    return budgets
