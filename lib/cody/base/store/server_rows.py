"""The rows of a shared ledger: what the server has that one machine's file has not."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cody.base.core.text import folded
from cody.base.messages import msg
from cody.base.store.history import charged_since_sql, held_sql
from cody.base.store.ledger_rows import LedgerRows
from cody.base.store.money_types import ServerUnusable, SilentHold
from cody.base.store.server_schema import MIGRATIONS

if TYPE_CHECKING:
    from cody.base.store.server import Server

SILENT_AFTER = 60  # a machine with an open hold reports every few seconds
_RECEIVE = "SELECT * FROM receive(?, ?, ?)"
_MIGRATION_LOCK = 0x636F6479  # "cody"
_OWN = "AND member = :member"


class Head(NamedTuple):
    """What the server says at each visit."""

    ledger_id: str
    format: int
    now: float
    terms_id: int  # None until the first machine has brought its history
    terms: str  # the detail of that event
    credits: int  # grows with each anchor and top-up


class Member(NamedTuple):
    name: str
    cap: int | None
    spent: int
    held: int


class ServerRows(LedgerRows):
    _MEMBER_FIGURES = f"""(SELECT cap FROM members WHERE name = :member),
        {charged_since_sql(":start", ":start_hour", where=_OWN)}, {held_sql(_OWN)}"""
    # Charges may still arrive for a hold that `recover` has settled.
    _SETTLED = "kind != 'correction' AND c.id <= s.last_charge_id"

    def __init__(self, server: Server, member: str, ledger_id: str = "") -> None:
        super().__init__(server, member)
        self.server = server
        self.ledger_id = ledger_id

    def migrate(self) -> None:
        """Create the ledger, or bring it to the present format, and learn its id."""
        server = self.server
        with server.transaction(slow=True):
            server.later("SELECT pg_advisory_xact_lock(?)", _MIGRATION_LOCK)
            schema, table = server.row("SELECT to_regnamespace('cody'), to_regclass('cody.ledger')")
            if not schema:
                server.later("CREATE SCHEMA cody")
            found = server.number("SELECT format FROM ledger") if table else 0
            if found > len(MIGRATIONS):
                raise self._other_format(found)
            for number, statements in enumerate(MIGRATIONS[found:], found + 1):
                server.later(";\n".join(statements))
                server.later("UPDATE ledger SET format = ?", number)
            self.ledger_id = server.row("SELECT id FROM ledger")[0]

    def receive(self, rows: Sequence[dict[str, Any]] = (), *, lock: bool = False) -> Head:
        """Add those of a machine's rows that are new. The lock lasts until the commit."""
        batch = self._batch(rows) if rows or lock else None
        head = Head(*self.server.row(_RECEIVE, self.ledger_id, len(MIGRATIONS), batch))
        if head.format != len(MIGRATIONS):
            raise self._other_format(head.format)
        if self.ledger_id not in ("", head.ledger_id):
            refusal = msg("shared.other_ledger", server=self.server.name)
            raise ServerUnusable(refusal, code="other_ledger")
        self.ledger_id = head.ledger_id
        return head

    def receive_at_commit(self, rows: Sequence[dict[str, Any]]) -> None:
        self.server.later(_RECEIVE, self.ledger_id, len(MIGRATIONS), self._batch(rows))

    def enrol(self) -> str:
        """Add this member, unless it is known in any letter case. Returns the name as kept."""
        if not (known := self.member_named(self.member)):
            self.server.later("INSERT INTO members VALUES (?)", self.member)
        return known or self.member

    def member_names(self) -> list[str]:
        return [row[0] for row in self.server.rows("SELECT name FROM members ORDER BY name")]

    def member_named(self, name: str) -> str | None:
        return next((it for it in self.member_names() if folded(it) == folded(name)), None)

    def members(self, since: float) -> list[Member]:
        own = "AND member = name"
        spent = charged_since_sql(":since", "ceil(:since / 3600.0)::bigint", where=own)
        sql = f"SELECT name, cap, {spent}, {held_sql(own)} FROM members ORDER BY 3 DESC, name"
        return [Member(*row) for row in self.server.rows(sql, since=since)]

    def set_cap(self, member: str, cap: int | None) -> None:
        self.server.later("UPDATE members SET cap = ? WHERE name = ?", cap, member)

    def silent_holds(self) -> list[SilentHold]:
        rows = self.server.rows(
            """SELECT id, run_id, member, project, model, greatest(0, amount - spent), seen_at
               FROM open_holds JOIN holds ON id = hold_id
               WHERE seen_at < clock() - ? ORDER BY id""",
            SILENT_AFTER,
        )
        return [SilentHold(*row) for row in rows]

    def lacking_rights(self) -> list[str]:
        """The tables on which this user may not do all that cody does."""
        rows = self.server.rows(
            """SELECT DISTINCT relname FROM pg_class,
                 unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) AS privilege
               WHERE relnamespace = to_regnamespace('cody') AND relkind = 'r'
                 AND NOT (has_schema_privilege(relnamespace, 'USAGE')
                          AND has_table_privilege(oid, privilege)) ORDER BY 1"""
        )
        return [row[0] for row in rows]

    def _batch(self, rows: Sequence[dict[str, Any]]) -> str:
        return json.dumps({"member": self.member, "rows": rows}, ensure_ascii=False)

    def _other_format(self, found: int) -> ServerUnusable:
        age = "newer" if found > len(MIGRATIONS) else "older"
        refusal = msg(f"shared.{age}", server=self.server.name, format=found)
        return ServerUnusable(refusal, code=f"ledger_{age}")
