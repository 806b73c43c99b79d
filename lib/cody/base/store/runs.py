"""Run records. Each change of a status is also a row in the event log."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.base.store.database import Database
from cody.base.store.money_types import Cost
from cody.base.store.records import Run, Status

# SQLite's JSON functions would fail a whole query for one damaged record.
_RUNS = """(SELECT rowid AS number, id, at, status, record AS stored,
            CASE WHEN json_valid(record) THEN record ELSE '{}' END AS record FROM runs)"""
_PARTLY = "json_extract(record, '$.landings') != '{}' AND status != 'discarded'"  # applied
Wanted = Literal["any", "patch", "applied"]
# What each asks of a run, and what orders them before their age does.
_WANTED: dict[Wanted, tuple[str, str]] = {
    "any": ("1", ""),
    "patch": ("json_extract(record, '$.kind') = 'run' AND status != 'queued'", ""),
    "applied": (f"(status = 'applied' OR {_PARTLY})", "json_extract(record, '$.applied_at') DESC,"),
}


class RunFilter(NamedTuple):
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
    estimated: int = 0  # the part of the cost that is an estimate

    @classmethod
    def of(cls, parts: Iterable[Total]) -> Total:
        return cls(*map(sum, zip(*parts, strict=True)))


class PatchFate(NamedTuple):
    run_id: str
    project: str
    tier: str
    applied: bool
    escalates: bool
    cost: int


class RunEvent(NamedTuple):
    cursor: int  # grows with each event
    at: float
    run_id: str
    event: str
    status: str  # the run's, once the event was saved


class RunRecords:
    def __init__(
        self,
        database: Database,
        costs: Callable[[Iterable[str]], dict[str, Cost]],
        on_change: Callable[[], None],
    ) -> None:
        self._db = database
        self._costs = costs
        self._on_change = on_change

    def save(self, run: Run) -> None:
        with self._db.transaction():
            self._db.rows(
                """INSERT INTO runs VALUES (?, ?, ?, ?) ON CONFLICT (id)
                   DO UPDATE SET status = excluded.status, record = excluded.record""",
                run.id,
                run.created_at,
                run.public_status,
                run.dump(),
            )
            for event in run.unsaved_events:
                row = {"run_id": run.id, "event": event, "status": run.public_status}
                self._db.insert("run_events", at=clock.now(), **row)
            self._on_change()
        run.unsaved_events.clear()

    def events(self, after: int, limit: int) -> list[RunEvent]:
        sql = "SELECT * FROM run_events WHERE id > ? ORDER BY id LIMIT ?"
        return [RunEvent(*row) for row in self._db.rows(sql, after, limit)]

    def running_since(self, run_id: str) -> float:
        """When the run's latest leg began."""
        sql = """SELECT coalesce((SELECT max(at) FROM run_events
                                  WHERE run_id = ?1 AND status = 'running'), at)
                 FROM runs WHERE id = ?1"""
        return self._db.number(sql, run_id)

    def last_changed(self, statuses: tuple[Status, ...], limit: int) -> list[Run]:
        """The runs that were applied, or else ended, last."""
        where, values = RunFilter(statuses).as_sql()
        times = "json_extract(record, '$.applied_at'), json_extract(record, '$.ended_at'), at"
        return self._select(where, *values, limit=limit, order=f"coalesce({times}) DESC,")

    def get(self, run_id: str) -> Run | None:
        return next(iter(self._select("id = ?", run_id, limit=1)), None)

    def of_landing(self, landing: str) -> list[Run]:
        """The runs that a landing has written, unless it was undone."""
        where = "instr(record, ?1) AND ?1 IN (SELECT key FROM json_each(record, '$.landings'))"
        return self._select(where, landing, limit=-1)

    def with_open_pulls(self) -> list[Run]:
        where = """status NOT IN ('discarded', 'merged') AND instr(stored, '"pull":{')
                   AND json_extract(record, '$.pull.is_open')"""
        return self._select(where, limit=-1)

    def find(self, name: str) -> Run:
        """The run with this id, or with an id that starts so."""
        name = name.strip().lower()
        starts_so = ("id >= ? AND id < ?", name, name + "\uffff")
        found = self._select(*starts_so, limit=5) if name.isalnum() else []
        if len(found) > 1:
            ids = ", ".join(run.id for run in found)
            raise CodyError(msg("records.ambiguous", name=name, runs=ids), code="ambiguous_run")
        if not found:
            raise CodyError(msg("records.no_such_run", name=name[:40]), code="no_such_run")
        return found[0]

    def works_on(self, root: str) -> bool:
        return bool(
            self._db.row(
                f"SELECT 1 FROM {_RUNS} WHERE json_extract(record, '$.root') = ? LIMIT 1", root
            )
        )

    def last(self, project: str | None, wanted: Wanted) -> Run | None:
        """The newest that works on the project or was started in it; of all, for None."""
        where, order = _WANTED[wanted]
        in_project = """(?1 IN (json_extract(record, '$.root'),
                               json_extract(record, '$.called_from'))
            OR replace(?1, '\\', '/') = replace(json_extract(record, '$.root'), '\\', '/')
                                       || '/' || json_extract(record, '$.place'))"""
        found = self._select(
            f"(?1 IS NULL OR {in_project}) AND {where}", project, order=order, limit=1
        )
        return next(iter(found), None)

    def newest(
        self, status: Status | tuple[Status, ...] = (), *, since: float = 0, limit: int = -1
    ) -> list[Run]:
        """Newest first."""
        statuses = (status,) if isinstance(status, str) else status
        return self.selected(RunFilter(statuses, since), limit)

    def selected(self, selection: RunFilter, limit: int) -> list[Run]:
        where, values = selection.as_sql()
        return self._select(where, *values, limit=limit)

    def totals(self, selection: RunFilter) -> dict[Status, Total]:
        where, values = selection.as_sql()
        sql = f"SELECT status, group_concat(id) FROM {_RUNS} WHERE {where} GROUP BY status"
        ids_of = {status: ids.split(",") for status, ids in self._db.rows(sql, *values)}
        return {
            status: Total(len(ids), *map(sum, zip(*self._costs(ids).values(), strict=True)))
            for status, ids in ids_of.items()
        }

    def start_of_newest(self, count: int) -> float:
        """When the oldest of the newest `count` runs began, or 0 if there are fewer."""
        rows = self._db.rows("SELECT at FROM runs ORDER BY rowid DESC LIMIT 1 OFFSET ?", count - 1)
        return float(rows[0][0]) if rows else 0

    def outcomes(self, selection: RunFilter) -> list[PatchFate]:
        """Of the runs that were to make a patch, and have ended. No record is loaded whole."""
        where, values = selection.as_sql()
        sql = f"""SELECT id, coalesce(json_extract(record, '$.project'), '-'),
                    coalesce(json_extract(record, '$.tier'), '-'), status IN ('applied', 'merged'),
                    json_array_length(record, '$.ladder') > 0
                  FROM runs WHERE {where} AND status NOT IN ('queued', 'running', 'waiting')
                    AND json_valid(record) AND json_extract(record, '$.kind') = 'run'
                    AND json_extract(record, '$.read_only') IS NOT 1"""
        rows = self._db.rows(sql, *values)
        costs = self._costs(row[0] for row in rows)
        return [
            PatchFate(
                run_id=run_id,
                project=project,
                tier=tier,
                applied=bool(applied),
                escalates=bool(escalates),
                cost=costs.get(run_id, Cost()).amount,
            )
            for run_id, project, tier, applied, escalates in rows
        ]

    def _select(self, where: str, *values: object, limit: int, order: str = "") -> list[Run]:
        sql = f"SELECT id, at, status, stored FROM {_RUNS} WHERE {where}"
        sql += f" ORDER BY {order} number DESC LIMIT ?"
        rows, runs = self._db.rows(sql, *values, limit), []
        costs = self._costs(run_id for run_id, *_ in rows) if rows else {}
        for run_id, at, status, record in rows:
            try:
                run = Run.load(record)
            except ValueError:  # one damaged record must not stop every command
                reason = msg("workspace.unreadable_record", run=run_id)
                run = Run(id=run_id, created_at=at, status=status)
                run.warn(reason)
            run.cost, run.estimated_cost = costs.get(run_id, Cost())
            self._read_parents(run)
            runs.append(run)
        return runs

    def _read_parents(self, run: Run) -> None:
        sql = """SELECT status, json_extract(record, '$.leg'), json_array_length(record, '$.files')
                 FROM runs WHERE id = ? AND json_valid(record)"""
        for name, seen in run.terms.parent_legs.items():
            for status, leg, files in self._db.rows(sql, name):
                if status == "discarded" or leg != seen:
                    run.stale_parents.append(name)
                if status not in ("applied", "discarded") and files:
                    run.unapplied_parents.append(name)
