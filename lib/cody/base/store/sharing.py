"""A machine's side of a shared ledger: what it last heard, and which of its rows are unsent."""

from __future__ import annotations

import dataclasses
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cody.base.store.database import Database

if TYPE_CHECKING:
    from cody.base.core.route import Standing

BATCH = 400  # rows in one statement, which must not take long
# The same hold has the same name in every copy of the file, and no other hold has it.
_HOLD = "run_id || '/' || h.id || '/' || CAST(h.at AS INTEGER) AS hold"
_LISTED = "h.id IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Mark:
    """A moment of the file: the last id of each table, and the holds that were open."""

    holds: int = 0
    reservations: int = 0
    charges: int = 0
    open: list[int] = field(default_factory=list)

    def or_earlier(self, other: Mark) -> Mark:
        return Mark(
            min(self.holds, other.holds),
            min(self.reservations, other.reservations),
            min(self.charges, other.charges),
            [*self.open, *other.open],
        )


@dataclass(frozen=True)
class Sharing:
    ledger_id: str
    member: str
    sent: Mark
    standing: Standing  # the server's, with the rows up to `sent` counted
    own_held: int  # this machine's part of `standing["held"]`
    terms: str
    terms_id: int
    credits: int
    heard_at: float  # by the server's clock
    skew: float

    def is_newer_than(self, other: Sharing) -> bool:
        return (self.terms_id, self.heard_at) > (other.terms_id, other.heard_at)


def read_sharing(database: Database) -> Sharing | None:
    if not (row := database.row("SELECT state FROM sharing")):
        return None
    fields = json.loads(row[0])
    return Sharing(**{**fields, "sent": Mark(**fields["sent"])})


def write_sharing(database: Database, sharing: Sharing | None) -> None:
    with database.transaction():
        database.rows("DELETE FROM sharing")
        if sharing:
            database.insert("sharing", state=json.dumps(dataclasses.asdict(sharing)))


def is_sharing(database: Database) -> bool:
    return bool(database.row("SELECT 1 FROM sharing"))


def present_mark(database: Database) -> Mark:
    holds, reservations, charges, open_ids = database.row(
        """SELECT (SELECT max(id) FROM holds), (SELECT max(id) FROM reservations),
             (SELECT max(id) FROM charges), (SELECT json_group_array(hold_id) FROM open_holds)"""
    )
    return Mark(holds or 0, reservations or 0, charges or 0, sorted(json.loads(open_ids)))


def batches(
    database: Database, sent: Mark, present: Mark, shift: float = 0
) -> Iterator[list[dict[str, Any]]]:
    """The rows between two marks, each after those that it refers to. `shift` moves their dates.

    Open holds are always among them, which tells the server that their machine is alive.
    """
    rows = ({**row, "at": row["at"] + shift} for row in _between(database, sent, present))
    while batch := list(itertools.islice(rows, BATCH)):
        yield batch


def _between(database: Database, sent: Mark, present: Mark) -> Iterator[dict[str, Any]]:
    spans = {
        table: (getattr(sent, table), getattr(present, table))
        for table in ("reservations", "charges")
    }
    hold_ids = {*sent.open, *present.open, *range(sent.holds + 1, present.holds + 1)}
    for table, span in spans.items():
        sql = f"SELECT hold_id FROM {table} WHERE id > ? AND id <= ?"
        hold_ids.update(row[0] for row in database.rows(sql, *span))
    sql = f"SELECT 'hold' AS type, h.*, {_HOLD} FROM holds h WHERE {_LISTED} ORDER BY id"
    yield from map(dict, database.rows(sql, json.dumps(list(hold_ids))))
    for table, (first, last) in spans.items():
        sql = f"""SELECT '{table[:-1]}' AS type, t.*, {_HOLD} FROM {table} t CROSS JOIN holds h
                  WHERE h.id = hold_id AND t.id > ? AND t.id <= ? ORDER BY t.id"""
        for start in range(first, last, BATCH):
            yield from map(dict, database.rows(sql, start, min(last, start + BATCH)))
    sql = f"""SELECT 'settlement' AS type, s.at, {_HOLD} FROM holds h CROSS JOIN settlements s
              WHERE s.hold_id = h.id AND {_LISTED} ORDER BY h.id"""
    yield from map(dict, database.rows(sql, json.dumps(list(hold_ids - {*present.open}))))
