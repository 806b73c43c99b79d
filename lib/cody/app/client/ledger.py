"""The client's functions for checking the ledger, and for sharing it between machines."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cody.app.client.base import Connection, Dollars, nano
from cody.app.report.sharing import SilentHoldView, silent_hold_view
from cody.app.report.views import View
from cody.base.config.key import outside_secrets, typed_url, write_secret
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.money import dollars
from cody.base.core.secrets import URL_NAME
from cody.base.messages import msg
from cody.base.store.audit import ENTRY_TYPES
from cody.base.store.money_types import LedgerAway
from cody.base.store.runs import RunRecords
from cody.money.credit.ledger import Ledger
from cody.runs.services import Services

if TYPE_CHECKING:
    from cody.money.credit.shared import SharedLedger


@dataclass(frozen=True)
class VerifiedView(View):
    ok: bool
    problems: list[str]
    rows: dict[str, int]
    balance_usd: float | None


@dataclass(frozen=True)
class ConnectedView(View):
    server: str
    member: str
    first: bool  # this machine gave the ledger its terms and its history
    added_usd: float
    balance_usd: float
    floor_usd: float
    warnings: list[str]


@dataclass(frozen=True)
class MemberView(View):
    member: str
    spent_usd: float  # in this cycle
    held_usd: float
    cap_usd: float | None
    is_you: bool


def verify(client: Connection) -> VerifiedView:
    """Recompute every sum from the rows: of this machine's file, and of a shared ledger."""
    # Without recovery, which would write to a ledger that is in doubt.
    with Services(load_config(client.folders)) as services:
        problems, rows = services.ledger.verify()
        balance = None if problems else dollars(services.ledger.route().standing["balance"])
    return VerifiedView(not problems, problems, rows, balance)


def export(
    client: Connection, types: Iterable[str] = ENTRY_TYPES
) -> Generator[dict[str, Any], None, None]:
    """The ledger's rows of those types, oldest first, as they are read."""
    from cody.app.report.export import rows

    with Services(load_config(client.folders)) as services:
        yield from rows(services, dict.fromkeys(types))


def connect(client: Connection, url: str | None = None, member: str | None = None) -> ConnectedView:
    """Move the money to a PostgreSQL that other machines share. It may be repeated.

    Without `url`, the one in the key file or the environment is used.
    """
    from cody.money.credit.membership import join, open_server

    given = url and typed_url(url)
    with client.opened() as services:
        if not (url := given or services.live.ledger_url):
            raise CodyError(msg("shared.give_url"), code="ledger_url_missing")
        _refuse_while_running(services.ledger)
        services.publish()  # so that the rows are up to date with the config
        with contextlib.closing(open_server(url)) as server:
            joined = join(services.database, server, member, services.ledger.credit)
        if given:
            write_secret(services.config.key_file, URL_NAME, given)
        services.forget_shared_ledger()
        route = services.ledger.route_for(services.publish()["standing"])
    return ConnectedView(
        server=server.name,
        member=joined.sharing.member,
        first=joined.is_first,
        added_usd=dollars(joined.added),
        balance_usd=dollars(route.standing["balance"]),
        floor_usd=dollars(route.floor),
        warnings=[],
    )


def disconnect(client: Connection, *, offline: bool = False) -> float:
    """Go back to this machine's own ledger, with the shared balance and terms. Returns that.

    With `offline`, a server that is away does not stop it: the last known figures count.
    """
    from cody.base.config.edit import replace_credit
    from cody.money.credit.membership import leave

    with client.opened() as services:
        shared, key_file = _shared(services), services.config.key_file
        if URL_NAME in outside_secrets(key_file):
            raise CodyError(msg("shared.url_in_environment"), code="url_in_environment")
        _refuse_while_running(services.ledger)
        standing = shared.standing()
        if standing["away"] and services.live.ledger_url and not offline:
            raise LedgerAway(msg("shared.cannot_leave", problem=standing["away"]))
        replace_credit(client.folders, shared.credit)
        write_secret(key_file, URL_NAME, None)
        fault_point("disconnect.url_removed")
        leave(services.local_ledger, standing)
        return dollars(services.ledger.route().standing["balance"])


def members(client: Connection) -> list[MemberView]:
    """What each member of the shared ledger has spent in this cycle, the largest first."""
    from cody.money.credit import team

    with client.opened() as services:
        you, members = team.members(_shared(services))
    return [
        MemberView(name, dollars(spent), dollars(held), _dollars(cap), name == you)
        for name, cap, spent, held in members
    ]


def allow(client: Connection, member: str, cap: Dollars | None) -> MemberView:
    """Cap what a member may spend in each cycle, as hard as the floor. None lifts the cap."""
    from cody.money.credit import team

    amount = None if cap is None else nano(cap, may_be_zero=True)
    with client.opened() as services:
        name = team.allow(_shared(services), member, amount)
    return next(each for each in members(client) if each.member == name)


def silent_holds(client: Connection) -> list[SilentHoldView]:
    """The holds of machines that have stopped reporting to the shared ledger."""
    with client.opened() as services, services.ledger.history(or_local=True) as history:
        zone = services.ledger.credit.zone
        return [silent_hold_view(hold, zone) for hold in history.silent_holds()]


def release(client: Connection, run_id: str, actual: Dollars | None = None) -> float | None:
    """End a silent machine's hold: at the run's `actual` cost, or else at all that was held.

    Returns that cost, or None if the id is not that of another machine's open hold.
    """
    amount = None if actual is None else nano(actual, may_be_zero=True)
    run_id = run_id.strip().lower()
    with client.opened() as services:
        shared = services.shared_ledger()
        if not shared or not _is_foreign(services.runs, run_id):
            return None
        from cody.money.credit import team

        return _dollars(team.release(shared, run_id, amount))


def _shared(services: Services) -> SharedLedger:
    if shared := services.shared_ledger():
        return shared
    raise CodyError(msg("shared.not_shared"), code="not_shared")


def _is_foreign(records: RunRecords, run_id: str) -> bool:
    try:
        return run_id != "last" and not records.find(run_id)
    except CodyError as error:
        return error.code == "no_such_run"


def _refuse_while_running(ledger: Ledger) -> None:
    if holds := ledger.open_holds():
        raise CodyError(msg("shared.run_at_work", run=holds[0].run_id), code="run_at_work")


def _dollars(amount: int | None) -> float | None:
    return None if amount is None else dollars(amount)
