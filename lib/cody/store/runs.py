"""Run records. They share the ledger's file, so that a run and its hold change as one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pydantic import ValidationError

from cody.core.errors import CodyError
from cody.messages import msg
from cody.store.database import Database
from cody.store.records import Run, Status

_COST = """(SELECT coalesce(sum(c.amount), 0) FROM holds h JOIN charges c ON hold_id = h.id
            WHERE run_id = runs.id)"""
# A correction replaces the estimates before it.
_WITH_COST = f"""
    SELECT id, record, {_COST},
      (SELECT coalesce(sum(c.amount), 0) FROM holds h JOIN charges c ON hold_id = h.id
       WHERE run_id = runs.id AND kind = 'estimate' AND NOT EXISTS (
         SELECT 1 FROM holds fixed JOIN charges fix ON fix.hold_id = fixed.id
         WHERE fixed.run_id = runs.id AND fix.kind = 'correction' AND fix.id > c.id))
    FROM runs"""


class Selection(NamedTuple):
    """Runs that started in a time, and have all that is named. Names match in any letter case."""

    statuses: tuple[Status, ...] = ()
    since: float = 0
    until: float = math.inf
    project: str | None = None
    caller: str | None = None
    kind: str | None = None

    def as_sql(self) -> tuple[str, list[object]]:
        where = "at >= ? AND at < ?"
        values: list[object] = [self.since, self.until, *self.statuses]
        if self.statuses:
            where += f" AND status IN ({', '.join('?' * len(self.statuses))})"
        for field in ("project", "caller", "kind"):
            if (name := getattr(self, field)) is not None:
                where += f" AND folded(json_extract(record, '$.{field}')) = folded(?)"
                values.append(name)
        return where, values


class Total(NamedTuple):
    runs: int = 0
    cost: int = 0

    @classmethod
    def of(cls, parts: Iterable[Total]) -> Total:
        return cls(*map(sum, zip(*parts, strict=True)))


class RunRecords:
    def __init__(self, database: Database, on_change: Callable[[], None]) -> None:
        self._db = database
        self._on_change = on_change

    def save(self, run: Run) -> None:
        with self._db.transaction():
            self._db.rows(
                """INSERT INTO runs VALUES (?, ?, ?, ?) ON CONFLICT (id)
                   DO UPDATE SET status = excluded.status, record = excluded.record""",
                *(run.id, run.created_at, run.status, run.model_dump_json()),
            )
            self._on_change()

    def find(self, name: str, *, with_patch: bool = False) -> Run:
        """By its id, a unique start of it, or `last`, which skips asks if `with_patch`."""
        name = name.strip().lower()
        if name == "last":
            found = self._select(
                "json_extract(record, '$.kind') = 'run' OR NOT ?", with_patch, limit=1
            )
        else:
            found = (
                self._select("id >= ? AND id < ?", name, name + "\uffff", limit=5)
                if name.isalnum()
                else []
            )
        if len(found) > 1:
            raise CodyError(
                msg("records.ambiguous", name=name, runs=", ".join(run.id for run in found)),
                code="ambiguous_run",
            )
        if not found and name == "last":
            raise CodyError(msg("records.no_run_yet"), code="no_such_run")
        if not found:
            raise CodyError(msg("records.no_such_run", name=name[:40]), code="no_such_run")
        return found[0]

    def newest(
        self, status: Status | tuple[Status, ...] = (), *, since: float = 0, limit: int = -1
    ) -> list[Run]:
        """Newest first."""
        statuses = (status,) if isinstance(status, str) else status
        return self.selected(Selection(statuses, since), limit)

    def selected(self, selection: Selection, limit: int) -> list[Run]:
        where, values = selection.as_sql()
        return self._select(where, *values, limit=limit)

    def totals(self, selection: Selection) -> dict[Status, Total]:
        where, values = selection.as_sql()
        sql = f"SELECT status, count(*), sum({_COST}) FROM runs WHERE {where} GROUP BY status"
        return {status: Total(runs, cost) for status, runs, cost in self._db.rows(sql, *values)}

    def _select(self, where: str, *values: object, limit: int) -> list[Run]:
        sql = f"{_WITH_COST} WHERE {where} ORDER BY rowid DESC LIMIT ?"
        runs = []
        for run_id, record, cost, estimated_cost in self._db.rows(sql, *values, limit):
            try:
                run = Run.model_validate_json(record)
            except ValidationError:
                raise self._db.damaged(f"the record of run {run_id} cannot be read") from None
            run.cost, run.estimated_cost = cost, estimated_cost
            runs.append(run)
        return runs
