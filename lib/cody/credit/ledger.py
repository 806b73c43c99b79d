"""The ledger. Each change is one transaction, under the config as it is at that moment."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cody.config.credit import Credit
from cody.config.for_hooks import hook_settings
from cody.config.key import read_key
from cody.config.user import Config
from cody.core import clock, snapshot
from cody.core.errors import CodyError
from cody.core.files import stamp, write_atomically
from cody.core.route import Route, RouteClosed, host_entrypoint
from cody.credit.balance import balance, standing
from cody.store.books import NO_USAGE, Anchor, Books, Hold
from cody.store.database import Database
from cody.store.records import Emergency, Run, Status
from cody.store.runs import RunRecords, Selection

if TYPE_CHECKING:
    from cody.core.route import Standing
    from cody.core.snapshot import LiveRun, Snapshot


class Ledger:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.folders = config.folders
        self.database = Database(config.folders.ledger)
        self.books = Books(self.database)
        self.records = RunRecords(self.database)
        self._changing = False
        self._key: str | None = None
        self._key_stamp: list[int] | None = None

    def __enter__(self) -> Ledger:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @contextlib.contextmanager
    def changing(self, *, publish: bool = True) -> Iterator[None]:
        """One transaction; an inner one joins it. The snapshot is written before others write."""
        with self.database.transaction():
            if self._changing:
                yield
                return
            self._changing = True
            try:
                # A config that is broken just now must not stop a cost from being recorded.
                with contextlib.suppress(CodyError):
                    self.refresh()
                yield
                if publish:
                    self._write_snapshot()
            finally:
                self._changing = False

    def refresh(self) -> None:
        """Take in edits of the config and the key, inside a transaction."""
        self.config = self.config.current()
        self._notice_credit_edit(self.config.settings.credit)
        if (seen := stamp(self.config.key_file)) != self._key_stamp:
            self._key, self._key_stamp = read_key(self.config.key_file), seen

    @property
    def key(self) -> str | None:
        return self._key

    def standing(self) -> Standing:
        with self.changing(publish=False):
            self.refresh()
            return self._standing()

    def route(self, *, budget: int = 1, emergency: bool = False) -> Route:
        now, host = clock.now(), host_entrypoint()
        return Route(self.standing(), now, budget=budget, emergency=emergency, entrypoint=host)

    def publish(self) -> Snapshot:
        with self.changing(publish=False):
            self.refresh()
            return self._write_snapshot()

    def hold(self, run_id: str, amount: int, emergency: Emergency | None = None) -> Hold:
        """Set `amount` aside, if the floor allows it with every other open hold counted."""
        with self.changing():
            route = self.route(budget=amount, emergency=emergency is not None)
            if not route.is_open:
                raise RouteClosed(route)
            return self.books.add_hold(clock.now(), run_id, amount, emergency)

    def settle(self, run_id: str) -> None:
        """Release the run's hold. A request that never finished is charged its reservation."""
        with self.changing():
            now = clock.now()
            for hold in self.books.open_holds():
                if hold.run_id != run_id:
                    continue
                for reserved in self.books.open_reservations():
                    if reserved.hold_id == hold.id:
                        self.books.add_charge(now, reserved, "estimate", reserved.amount, NO_USAGE)
                self.books.add_settlement(now, hold.id)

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
                given = [anchor.at for anchor in self.books.anchors() if anchor.source != "cycle"]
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
            self.books.add_topup(clock.now(), amount)
            self.unblock()

    def block(self, cause: str | None) -> None:
        with self.changing():
            if self.books.last_event("blocked").get("cause") != cause:
                self.books.add_event(clock.now(), "blocked", cause=cause)

    def unblock(self) -> None:
        self.block(None)

    def save(self, run: Run) -> None:
        with self.changing():
            self.records.save(run)

    def find(self, name: str, *, with_patch: bool = False) -> Run:
        """By its id, a unique start of it, or `last`, which skips asks if `with_patch`."""
        name = name.strip().lower()
        if name == "last":
            found = self.records.last(with_patch=with_patch)
        else:
            found = self.records.starting_with(name) if name.isalnum() else []
        if len(found) > 1:
            raise CodyError(f"{name!r} could be {', '.join(run.id for run in found)}. Type more.")
        if not found and name == "last":
            raise CodyError('There is no run yet. Start one with `cody run "a task"`.')
        if not found:
            raise CodyError(f"There is no run {name[:40]!r}. `cody runs` lists them.")
        return found[0]

    def runs(
        self, status: Status | tuple[Status, ...] = (), *, since: float = 0, limit: int = -1
    ) -> list[Run]:
        """Newest first."""
        statuses = (status,) if isinstance(status, str) else status
        return self.records.newest(Selection(statuses, since), limit)

    def _standing(self) -> Standing:
        credit = self.config.settings.credit
        return standing(self.books, credit, clock.now(), has_key=self._key is not None)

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
        charge_id, topup_id = self.books.last_ids(at)
        charged_later = self.books.charged_until() - self.books.charged_until(charge_id)
        expected = balance_now + charged_later - self.books.topped_up(after_id=topup_id)
        at = min(at or clock.now(), clock.now())
        anchor = Anchor(0, at, amount, estimated, source, expected, charge_id, topup_id)
        return self.books.add_anchor(anchor)

    def _notice_credit_edit(self, credit: Credit) -> None:
        """Moving a cycle that has not ended must not make spent money reappear."""
        written = credit.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        last = self.books.last_event("config")
        if last.get("credit", {}) == written:
            return
        now, before = clock.now(), Credit.model_validate(last.get("credit", {}))
        self.books.add_event(now, "config", credit=written)
        starts_at, expiries = before.bounds(now)
        if (starts_at, expiries) == credit.bounds(now) or (expiries and now >= expiries[0]):
            return
        # With nothing recorded there is nothing to keep, and the new grant stands.
        if any(self.books.last_ids(None)) or self.books.anchors():
            stood = balance(self.books, before, starts_at, now)
            self._add_anchor(stood, stood, True, "cycle", None)

    def _write_snapshot(self) -> Snapshot:
        published: Snapshot = {
            "format": snapshot.FORMAT,
            "sources": {
                self.folders.config_file: self.config.read_stamp,
                str(self.config.key_file): self._key_stamp,
            },
            "standing": self._standing(),
            "runs": [_live(run) for run in self.runs(("running", "waiting"))],
            "session": hook_settings(self.config),
        }
        try:
            write_atomically(self.folders.snapshot, json.dumps(published).encode())
        except OSError:
            # The change itself must go through, and no snapshot is better than a stale one.
            with contextlib.suppress(OSError):
                os.unlink(self.folders.snapshot)
        return published


def _live(run: Run) -> LiveRun:
    return {
        "id": run.id,
        "status": run.status,
        "cost": run.cost,
        "emergency": run.emergency is not None,
        "questions": len(run.questions),
        "answer_by": run.answer_by,
    }
