"""Spending from one hold: each request is reserved before it leaves, and charged once."""

from __future__ import annotations

from dataclasses import dataclass

from cody.base.core.errors import CodyError
from cody.base.core.money import fine_usd
from cody.base.core.route import Route, RouteClosed
from cody.base.messages import msg
from cody.base.store.ledger_rows import LedgerRows
from cody.base.store.money_types import NO_USAGE, ChargeKind, Hold, Reservation, Usage
from cody.money.credit.ledger import Ledger
from cody.money.credit.pricing import Bill, Quote, cost


class BudgetSpent(CodyError):
    """Too little of the hold is left for a useful reply."""

    exit_code = 1


@dataclass(frozen=True)
class Permit:
    quote: Quote
    reservation: Reservation
    max_tokens: int


@dataclass
class Spender:
    ledger: Ledger
    hold: Hold
    spent: int = 0
    kept_back: int = 0  # of the hold, for later work

    def reserve(self, quote: Quote) -> Permit:
        """For the longest reply that both the hold and the floor, as it is now, allow."""
        rows = self.ledger.rows
        with self.ledger.changing(publish=False):
            pending = rows.open_reservations()
            # The holds were admitted already. Only requests under way can pass the floor now.
            standing = self.ledger.last_standing()
            standing["held"] = sum(other.amount for other in pending)
            if member := standing["shared"]:
                member["held"] = standing["held"]
            is_emergency = self.hold.emergency is not None
            route = self.ledger.route_for(standing, max(1, quote.least), is_emergency)
            if not route.is_open and route.reason not in ("floor", "cap"):
                raise RouteClosed(route)
            left = sum(h.amount - h.spent for h in rows.open_holds() if h.id == self.hold.id)
            left -= sum(own.amount for own in pending if own.hold_id == self.hold.id)
            left -= self.kept_back
            if left < route.budget:
                figures = {"left": fine_usd(max(0, left)), "needed": fine_usd(quote.least)}
                raise BudgetSpent(msg("ledger.budget_spent", **figures), code="budget_spent")
            if not route.is_open:
                raise RouteClosed(route)
            max_tokens = quote.longest_reply(min(left, route.room))
            amount = quote.worst_case(max_tokens)
            reservation = rows.add_reservation(route.now, self.hold.id, quote.model, amount)
            return Permit(quote, reservation, max_tokens)

    def charge(self, permit: Permit, usage: Usage | None) -> None:
        """Charge `usage` at the list price, or without it the reservation, as an estimate."""
        if usage is None:
            self._close(permit, "estimate", permit.reservation.amount, NO_USAGE)
        else:
            self._close(permit, "usage", cost(usage, permit.quote.price), usage)

    def pay(self, permit: Permit, bill: Bill) -> None:
        """Charge a reply that the meter has priced."""
        self._close(permit, "estimate" if bill.estimated else "usage", bill.amount, bill.usage)

    def block(self, cause: str, until: float | None = None) -> Route:
        """Close the route because of the API's answer, and return it as it now is."""
        self.ledger.block(cause, until)
        return self.ledger.route_for(self.ledger.last_standing())

    def release(self, permit: Permit) -> None:
        """The API refused the request, or never got it."""
        self._close(permit, "free", 0, NO_USAGE)

    def _close(self, permit: Permit, kind: ChargeKind, amount: int, usage: Usage) -> None:
        rows = self.ledger.rows
        with self.ledger.changing():
            if permit.reservation in rows.open_reservations():
                rows.add_charge(self.ledger.now(), permit.reservation, kind, amount, usage)
                self.spent += amount


def correct(ledger: Ledger, run_id: str, model: str, actual: int | None) -> None:
    """Replace an ended run's estimates: by its `actual` whole cost, or by all of its last hold."""
    with ledger.changing():
        add_correction(ledger.rows, run_id, model, actual)
    ledger.catch_up()


def add_correction(rows: LedgerRows, run_id: str, model: str, actual: int | None) -> None:
    last = rows.last_hold(run_id)
    is_running = any(hold.run_id == run_id for hold in rows.open_holds())
    if is_running or last is None:
        state = "still_running" if is_running else "used_no_credit"
        raise CodyError(msg(f"ledger.{state}", run=run_id), code=state)
    hold, settled_at = last
    measured = rows.cost_of(run_id, "usage")
    so_far = rows.cost_of(run_id, "usage", "estimate", "correction")
    if actual is None:
        earlier_legs = rows.cost_of(run_id, "usage", "estimate") - hold.spent
        actual = max(so_far, earlier_legs + hold.amount)
    elif actual < measured:
        refusal = msg("ledger.below_measured", measured=fine_usd(measured), run=run_id)
        raise CodyError(refusal, code="below_measured")
    rows.add_correction(settled_at, hold.id, model, actual - so_far)


def is_near_the_end(left: float, whole: float, needed: float) -> bool:
    """`needed` is what finishing takes. It counts as a tenth at least, and two fifths at most."""
    return left <= min(max(needed, 0.1 * whole), 0.4 * whole)
