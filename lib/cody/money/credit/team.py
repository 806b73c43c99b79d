"""The members of a shared ledger: what each spends, their caps, and holds that they left behind."""

from __future__ import annotations

from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.base.store.server_rows import Member
from cody.base.store.server_schema import MIGRATIONS
from cody.money.credit.shared import SharedLedger
from cody.money.credit.spending import add_correction


def members(ledger: SharedLedger) -> tuple[str, list[Member]]:
    """This machine's member, and all with their spending in this cycle, the largest first."""
    with ledger.server_history() as rows:
        return rows.member, rows.members(ledger.credit.bounds(ledger.now())[0] or 0)


def allow(ledger: SharedLedger, name: str, cap: int | None) -> str:
    """Cap what a member may spend in each cycle, or lift the cap. Returns the name as kept."""
    with ledger.deciding() as rows:
        if not (member := rows.member_named(name.strip())):
            refusal = msg("shared.no_member", name=name[:64], known=", ".join(rows.member_names()))
            raise CodyError(refusal, code="no_such_member")
        rows.set_cap(member, cap)
        rows.add_event(ledger.now(), "cap", member=member, cap=cap, by=rows.member)
        return member


def check_server(ledger: SharedLedger) -> str:
    """What was found. Raises if the ledger cannot be used."""
    with ledger.deciding(publish=False) as rows:
        server, lacking = rows.server, rows.lacking_rights()
        if lacking:
            refusal = msg("shared.no_rights", server=server.name, cause=", ".join(lacking))
            raise CodyError(refusal, code="ledger_rights")
        facts = {"member": rows.member, "version": server.address().version}
        return msg("shared.found", server=server.name, format=len(MIGRATIONS), **facts)


def release(ledger: SharedLedger, run_id: str, actual: int | None) -> int | None:
    """End another machine's hold at the run's `actual` cost, or at all that was held.

    Returns that cost, or None if no such hold is open. Should the machine return after all, its
    own charges take the place of this figure.
    """
    with ledger.deciding() as rows:
        if not any(hold.run_id == run_id for hold in rows.open_holds()):
            return None
        silent = [hold for hold in rows.silent_holds() if hold.run_id == run_id]
        for hold in silent:
            rows.add_settlement(hold.seen_at, hold.id)
        # This refuses a run whose machine still reports.
        add_correction(rows, run_id, silent[0].model if silent else "", actual)
        return rows.cost_of(run_id, "usage", "estimate", "correction")
