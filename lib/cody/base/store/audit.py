"""Reading every row: for the export, and for checking the summaries against their rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cody.base.messages import msg
from cody.base.store.money_types import Sql

_ENTRIES = {
    "hold": "SELECT * FROM holds ORDER BY id",
    "reservation": """SELECT r.*, run_id FROM reservations r CROSS JOIN holds h
                      WHERE h.id = hold_id ORDER BY r.id""",
    "charge": """SELECT c.*, emergency, run_id, member, project, tier
                 FROM charges c CROSS JOIN holds h WHERE h.id = hold_id ORDER BY c.id""",
    "settlement": """SELECT s.*, run_id FROM settlements s JOIN holds h ON h.id = hold_id
                     ORDER BY s.at, hold_id""",
    "anchor": "SELECT * FROM anchors ORDER BY id",
    "topup": "SELECT * FROM topups ORDER BY id",
    "event": "SELECT * FROM events ORDER BY id",
}
ENTRY_TYPES = tuple(_ENTRIES)

# Each summary, and the same computed from the rows.
_SUMMARIES = {
    "totals": (
        "SELECT id, total FROM charges",
        "SELECT id, sum(amount) OVER (ORDER BY id) FROM charges",
    ),
    "hours": (
        "SELECT hour, sum(spent), sum(in_emergency) FROM hours GROUP BY 1",
        """SELECT floor(c.at / 3600), sum(c.amount),
             sum(CASE WHEN emergency IS NULL THEN 0 ELSE c.amount END)
           FROM charges c JOIN holds h ON h.id = hold_id GROUP BY 1""",
    ),
    "holds": (
        "SELECT hold_id, spent FROM open_holds",
        """SELECT id, (SELECT coalesce(sum(amount), 0) FROM charges WHERE hold_id = holds.id)
           FROM holds WHERE NOT EXISTS (SELECT 1 FROM settlements WHERE hold_id = holds.id)""",
    ),
    "reservations": (
        "SELECT * FROM open_reservations",
        "SELECT id FROM reservations EXCEPT SELECT reservation_id FROM charges",
    ),
    "settlements": (
        "SELECT hold_id, amount FROM settlements",
        """SELECT hold_id, (SELECT coalesce(sum(amount), 0) FROM charges c
                            WHERE c.hold_id = s.hold_id AND {settled})
           FROM settlements s""",
    ),
}


def entries(database: Sql, entry_type: str) -> Iterator[dict[str, Any]]:
    """The rows of one of `ENTRY_TYPES`, oldest first."""
    return (dict(row, type=entry_type) for row in database.stream(_ENTRIES[entry_type]))


def counts(database: Sql) -> dict[str, int]:
    return {name: database.number(f"SELECT count(*) FROM {name}s") for name in ENTRY_TYPES}


def inconsistencies(database: Sql, settled: str = "kind != 'correction'") -> list[str]:
    def has_more(one: str, other: str) -> bool:
        sql = f"SELECT * FROM ({one}) one EXCEPT SELECT * FROM ({other}) other LIMIT 1"
        return bool(database.row(sql.format(settled=settled)))

    return database.faults() + [
        msg(f"ledger.wrong_{name}")
        for name, (kept, recomputed) in _SUMMARIES.items()
        if has_more(kept, recomputed) or has_more(recomputed, kept)
    ]
