"""Run records. They share the ledger's file, so that a run and its hold change as one."""

from __future__ import annotations

from cody.store.database import Database
from cody.store.records import Run, Status

# A correction replaces the estimates before it.
_WITH_COST = """
    SELECT record,
      (SELECT coalesce(sum(c.amount), 0) FROM holds h JOIN charges c ON hold_id = h.id
       WHERE run_id = runs.id),
      (SELECT coalesce(sum(c.amount), 0) FROM holds h JOIN charges c ON hold_id = h.id
       WHERE run_id = runs.id AND kind = 'estimate' AND NOT EXISTS (
         SELECT 1 FROM holds fixed JOIN charges fix ON fix.hold_id = fixed.id
         WHERE fixed.run_id = runs.id AND fix.kind = 'correction' AND fix.id > c.id))
    FROM runs"""


class RunRecords:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save(self, run: Run) -> None:
        self._db.rows(
            """INSERT INTO runs VALUES (?, ?, ?, ?)
               ON CONFLICT (id) DO UPDATE SET status = excluded.status, record = excluded.record""",
            *(run.id, run.created_at, run.status, run.model_dump_json()),
        )

    def starting_with(self, prefix: str) -> list[Run]:
        return self._select("id >= ? AND id < ?", prefix, prefix + "\uffff", limit=5)

    def last(self, *, with_patch: bool) -> list[Run]:
        return self._select("json_extract(record, '$.kind') = 'run' OR NOT ?", with_patch, limit=1)

    def newest(self, statuses: tuple[Status, ...], since: float, limit: int) -> list[Run]:
        among = f"AND status IN ({', '.join('?' * len(statuses))})" if statuses else ""
        return self._select(f"at >= ? {among}", since, *statuses, limit=limit)

    def _select(self, where: str, *values: object, limit: int) -> list[Run]:
        sql = f"{_WITH_COST} WHERE {where} ORDER BY rowid DESC LIMIT ?"
        runs = []
        for record, cost, estimated_cost in self._db.rows(sql, *values, limit):
            run = Run.model_validate_json(record)
            run.cost, run.estimated_cost = cost, estimated_cost
            runs.append(run)
        return runs
