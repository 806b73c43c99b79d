"""How a machine joins a shared ledger, and what it brings along."""

from __future__ import annotations

import getpass
import json
import os
import re
import sys
import unicodedata
from typing import TYPE_CHECKING, NamedTuple

from cody.base.config.credit import Credit
from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.text import shell_path
from cody.base.messages import msg
from cody.base.store.database import Database
from cody.base.store.ledger_rows import LedgerRows
from cody.base.store.money_types import ServerUnusable
from cody.base.store.server_rows import Head, ServerRows
from cody.base.store.sharing import (
    Mark,
    Sharing,
    batches,
    present_mark,
    read_sharing,
    write_sharing,
)
from cody.money.credit.balance import standing
from cody.money.credit.ledger import Ledger

if TYPE_CHECKING:
    from cody.base.core.route import Standing
    from cody.base.store.server import Server

MEMBER_VARIABLE = "CODY_LEDGER_MEMBER"
OLDEST_SERVER = 13


class Joined(NamedTuple):
    sharing: Sharing
    is_first: bool
    added: int  # by how much this machine's charges lowered a balance that was there already


def open_server(url: str) -> Server:
    """Nothing is sent yet."""
    try:
        from cody.base.store.server import Server
    except ImportError:
        raise _no_driver() from None
    return Server(url)


def member_name(typed: str | None) -> str:
    name = typed if typed is not None else os.environ.get(MEMBER_VARIABLE) or _login_name()
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not re.fullmatch(r"\w[\w .@+'-]{0,63}", name):
        raise CodyError(msg("shared.bad_member"), code="bad_member")
    return name


def with_zone(credit: Credit) -> Credit:
    """The terms with this machine's time zone written out, so that days start alike for all."""
    if credit.timezone:
        return credit
    try:
        from tzlocal import get_localzone_name
    except ImportError:
        raise _no_driver() from None
    return credit.model_copy(update={"timezone": get_localzone_name() or "UTC"})


def join(
    database: Database, server: Server, member: str | None, credit: Credit | None = None
) -> Joined:
    """Send what the shared balance does not count yet, and from then on use that ledger.

    With `credit`, a server that has no ledger gets one, with these terms and this machine's
    history. Every step may be repeated.
    """
    if member is None and (kept := read_sharing(database)):
        member = kept.member
    rows, present = ServerRows(server, member_name(member)), present_mark(database)
    is_first = False
    if credit:
        _check_server(server)
        rows.migrate()
        fault_point("connect.schema_made")
    with server.transaction(slow=True):
        head = rows.receive(lock=True)
        rows.member = rows.enrol()
        if not head.terms_id:
            if credit is None:
                raise ServerUnusable(msg("shared.no_ledger", server=server.name), code="no_ledger")
            _bring_history(database, rows, present, with_zone(credit), head.now - clock.now())
            fault_point("connect.history_sent")
            is_first = True
    added = 0 if is_first else _add_uncounted(database, rows, present)
    fault_point("connect.rows_committed")
    head = rows.receive()
    own_held = LedgerRows(database).held()
    figures = standing(rows, _terms(head), head.now)
    sharing = Sharing(
        ledger_id=rows.ledger_id,
        member=rows.member,
        sent=present,
        standing=figures,
        own_held=own_held,
        terms=head.terms,
        terms_id=head.terms_id,
        credits=head.credits,
        heard_at=head.now,
        skew=head.now - clock.now(),
    )
    write_sharing(database, sharing)
    fault_point("connect.joined")
    return Joined(sharing, is_first, added)


def leave(ledger: Ledger, shared: Standing) -> None:
    """Make this machine's own ledger count again, from the shared balance."""
    with ledger.changing():
        write_sharing(ledger.database, None)
        ledger.take_over(shared)


def _check_server(server: Server) -> None:
    address = server.address()
    if address.version < OLDEST_SERVER or address.encoding not in ("UTF8", "SQL_ASCII"):
        refusal = msg("shared.unfit", server=server.name, oldest=OLDEST_SERVER)
        raise ServerUnusable(refusal, code="ledger_unfit")


def _bring_history(
    database: Database, rows: ServerRows, present: Mark, credit: Credit, skew: float
) -> None:
    """The server is empty, so each row gets the id that it has here, as anchors need."""
    if not (credit.grant or LedgerRows(database).anchors()):
        raise CodyError(msg("shared.not_set_up"), code="not_set_up")
    skew = round(skew / 60) * 60  # less than that is delay, and would move rows over boundaries
    for batch in batches(database, Mark(), present, skew):
        rows.receive(batch)
    local = LedgerRows(database)
    for at, amount in local.topups():
        rows.add_topup(at + skew, amount)
    for anchor in reversed(local.anchors()):
        rows.add_anchor(anchor._replace(at=anchor.at + skew))
    for event in local.entries("event"):
        if event["kind"].startswith("notice:") and event["kind"] != "notice:blocked":
            rows.add_event(event["at"] + skew, event["kind"], **json.loads(event["detail"]))
    rows.add_event(clock.now() + skew, "config", credit=credit.as_written())


def _add_uncounted(database: Database, rows: ServerRows, present: Mark) -> int:
    """Charges from before the cycle, or before the last figure given, are in the balance."""
    head, local = rows.receive(), LedgerRows(database)
    credit, skew = _terms(head), round((head.now - clock.now()) / 60) * 60
    before = standing(rows, credit, head.now)
    start = before["starts_at"] or 0
    since = next((it.at for it in rows.anchors(start) if it.source != "cycle"), start) - skew
    holds, reservations, charges = (
        local.last_id(table, since) for table in ("holds", "reservations", "charges")
    )
    counted = Mark(holds, reservations, charges)
    if (kept := read_sharing(database)) and kept.ledger_id == rows.ledger_id:
        counted = counted.or_earlier(kept.sent)
    for batch in batches(database, counted, present, skew):
        rows.receive(batch)
        fault_point("connect.batch_sent")
    return before["balance"] - standing(rows, credit, rows.receive().now)["balance"]


def _terms(head: Head) -> Credit:
    return Credit.model_validate(json.loads(head.terms)["credit"])


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "unnamed"


def _no_driver() -> ServerUnusable:
    line = f'{shell_path(sys.executable)} -m pip install "psycopg[binary]" tzlocal'
    return ServerUnusable(msg("shared.no_driver", line=line), code="no_driver")
