"""The money ledger: holds, charges, anchors and top-ups. Each change is one transaction."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol

from cody.config.credit import Credit
from cody.core import clock
from cody.core.errors import CodyError
from cody.core.route import Route, RouteClosed, host_entrypoint
from cody.credit.balance import balance, standing
from cody.store.database import Database
from cody.store.ledger_rows import NO_USAGE, Anchor, Hold, LedgerRows
from cody.store.records import Emergency

if TYPE_CHECKING:
    from cody.core.route import Standing


class Terms(Protocol):
    """The grant, floors and cycle that the ledger works under, which may change at any time."""

    @property
    def credit(self) -> Credit: ...

    @property
    def has_key(self) -> bool: ...

    def refresh(self) -> None:
        """Take in any change, or raise CodyError and keep the last terms."""


class Ledger:
    def __init__(self, database: Database, terms: Terms, on_change: Callable[[], None]) -> None:
        self.database = database
        self.rows = LedgerRows(database)
        self._terms = terms
        self._on_change = on_change

    @contextlib.contextmanager
    def changing(self, *, publish: bool = True) -> Iterator[None]:
        """Open a transaction, or join the one that is open."""
        with self.database.transaction():
            # Terms that are broken just now must not stop a cost from being recorded.
            with contextlib.suppress(CodyError):
                self.refresh()
            yield
            if publish:
                self._on_change()

    def refresh(self) -> None:
        """Take in a change of the terms. The caller is inside a transaction."""
        self._terms.refresh()
        self._notice_credit_edit(self._terms.credit)

    def standing(self) -> Standing:
        """The balance and the floors now. Raises CodyError if the terms do not load."""
        with self.database.transaction():
            self.refresh()
            return self._standing()

    def last_standing(self) -> Standing:
        """The same, under the last terms that loaded."""
        with self.changing(publish=False):
            return self._standing()

    def route(self, *, budget: int = 1, emergency: bool = False) -> Route:
        now, host = clock.now(), host_entrypoint()
        return Route(self.standing(), now, budget=budget, emergency=emergency, entrypoint=host)

    def hold(self, run_id: str, amount: int, emergency: Emergency | None = None) -> Hold:
        """Set `amount` aside, if the floor allows it with every other open hold counted."""
        with self.changing():
            route = self.route(budget=amount, emergency=emergency is not None)
            if not route.is_open:
                raise RouteClosed(route)
            return self.rows.add_hold(clock.now(), run_id, amount, emergency)

    def settle(self, run_id: str) -> None:
        """Release the run's hold. A request that never finished is charged its reservation."""
        with self.changing():
            now = clock.now()
            for hold in self.rows.open_holds():
                if hold.run_id != run_id:
                    continue
                for reserved in self.rows.open_reservations():
                    if reserved.hold_id == hold.id:
                        self.rows.add_charge(now, reserved, "estimate", reserved.amount, NO_USAGE)
                self.rows.add_settlement(now, hold.id)

    def anchor(
        self,
        amount: int,
        *,
        estimated: bool = False,
        source: str = "manual",
        at: float | None = None,
    ) -> Anchor:
        """Say what the balance is, or was `at` an earlier moment."""
        with self.changing():
            current = self._running_cycle("anchor")
            if at is not None:
                given = [anchor.at for anchor in self.rows.anchors() if anchor.source != "cycle"]
                if at < max([*given[:1], current["starts_at"] or 0]):
                    raise CodyError(
                        "That figure is older than the last anchor or the cycle's start. "
                        "Reload the page and try again."
                    )
            self.unblock()
            return self._add_anchor(amount, current["balance"], estimated, source, at)

    def topup(self, amount: int) -> None:
        with self.changing():
            self._running_cycle("top up")
            self.rows.add_topup(clock.now(), amount)
            self.unblock()

    def block(self, cause: str | None, until: float | None = None) -> None:
        """Close the route because of the API's answer, until it is unblocked or `until` passes."""
        with self.changing():
            last = self.rows.last_event("blocked")
            if (last.get("cause"), last.get("until")) != (cause, until):
                self.rows.add_event(clock.now(), "blocked", cause=cause, until=until)

    def unblock(self) -> None:
        self.block(None)

    def _standing(self) -> Standing:
        return standing(self.rows, self._terms.credit, clock.now(), has_key=self._terms.has_key)

    def _running_cycle(self, action: str) -> Standing:
        """A row outside the cycle would count for nothing, so it is refused."""
        route = self.route()
        if route.expired or clock.now() < (route.standing["starts_at"] or 0):
            state = "has expired" if route.expired else "has not started"
            raise CodyError(
                f"The cycle {state}. Enter the present one with `cody setup`, then {action}."
            )
        return route.standing

    def _add_anchor(
        self, amount: int, balance_now: int, estimated: bool, source: str, at: float | None
    ) -> Anchor:
        charge_id, topup_id = self.rows.last_ids(at)
        charged_later = self.rows.charged_until() - self.rows.charged_until(charge_id)
        expected = balance_now + charged_later - self.rows.topped_up(after_id=topup_id)
        at = min(at or clock.now(), clock.now())
        anchor = Anchor(0, at, amount, estimated, source, expected, charge_id, topup_id)
        return self.rows.add_anchor(anchor)

    def _notice_credit_edit(self, credit: Credit) -> None:
        """Moving a cycle that has not ended must not make spent money reappear."""
        written = credit.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        last = self.rows.last_event("config")
        if last.get("credit", {}) == written:
            return
        now, before = clock.now(), Credit.model_validate(last.get("credit", {}))
        self.rows.add_event(now, "config", credit=written)
        starts_at, expiries = before.bounds(now)
        if (starts_at, expiries) == credit.bounds(now) or (expiries and now >= expiries[0]):
            return
        # With nothing recorded there is nothing to keep, and the new grant stands.
        if any(self.rows.last_ids(None)) or self.rows.anchors():
            stood = balance(self.rows, before, starts_at, now)
            self._add_anchor(stood, stood, True, "cycle", None)
