"""The client's functions for the balance and the route."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cody.app.client.base import Connection, Dollars, nano
from cody.app.notify.updates import after_change
from cody.app.report.run_view import RunView, view_of
from cody.app.report.status import Overview
from cody.app.report.status_view import StatusView, status_view
from cody.app.report.views import View
from cody.base.config.key import read_ledger_url
from cody.base.config.user import Config, load_config
from cody.base.core.errors import CodyError
from cody.base.core.files import write_atomically
from cody.base.core.money import dollars
from cody.base.messages import msg
from cody.base.store.money_types import Anchor
from cody.money.credit.balance import is_far_off
from cody.money.credit.ledger import Ledger
from cody.runs.services import Services


@dataclass(frozen=True)
class BalanceView(View):
    route: str
    reason: str
    balance_usd: float
    reserved_usd: float
    floor_usd: float
    estimated: bool = field(repr=False)
    why_closed: str | None = field(repr=False)


@dataclass(frozen=True)
class AnchorView(BalanceView):
    anchor_usd: float
    expected_usd: float
    gap_usd: float
    far_off: bool


def status(client: Connection) -> StatusView:
    """The balance, the route, the pace, the open runs and the next thing to do."""
    with client.opened() as services:
        overview = Overview(services)
        after_change(services)
    client.has_told_of_dashboard = True  # among the warnings
    return status_view(overview)


def balance(client: Connection) -> BalanceView:
    """The balance and the route alone."""
    with client.opened() as services:
        return _balance(services.ledger)


def anchor(client: Connection, balance: Dollars, *, estimated: bool = False) -> AnchorView:
    """Say what the balance is now, as the Console's Billing page shows it."""
    amount = nano(balance, may_be_zero=True)
    with client.opened() as services:
        return _anchored(services, services.ledger.anchor(amount, estimated=estimated))


def sync(
    client: Connection, text: str, *, source: str = "text", at: float | None = None
) -> AnchorView:
    """Anchor to the balance in the text of the Billing page, which was loaded `at`."""
    from cody.app.notify.billing_page import read_balance

    with client.opened() as services:
        credit = services.config.settings.credit
        balance = read_balance(text, credit.kind, credit.grant)
        return _anchored(services, services.ledger.anchor(balance, source=source, at=at))


def topup(client: Connection, amount: Dollars) -> BalanceView:
    """Record credit that was added to this cycle."""
    if not (added := nano(amount, may_be_zero=True)):
        raise CodyError(msg("status.empty_topup"))
    with client.opened() as services:
        services.ledger.topup(added)
        after_change(services)
        return _balance(services.ledger)


def estimated_runs(client: Connection) -> list[RunView]:
    """The ended runs whose cost is partly an estimate."""
    with client.opened() as services:
        runs = services.runs.newest()
    return [view_of(run) for run in runs if run.estimated_cost and run.status != "running"]


def recover(client: Connection, run_id: str, actual: Dollars | None = None) -> RunView:
    """Correct a run's cost: to its `actual` whole cost, or else to all that was held for it."""
    from cody.money.credit.spending import correct

    amount = None if actual is None else nano(actual, may_be_zero=True)
    with client.changing(run_id, "any") as (services, run):
        correct(services.ledger, run.id, run.terms.model, amount)
        return view_of(services.runs.find(run.id))


def configure(client: Connection, values: Mapping[str, Any]) -> None:
    """Set dotted keys of the config, even while this machine's ledger is unusable.

    With a shared ledger, the keys of `credit` are changed there, for everyone.
    """
    from cody.base.config.edit import is_credit_key, set_values

    shared_keys = [*filter(is_credit_key, values)] if _is_shared(client) else []
    if shared_keys:
        _configure_shared(client, {key: values[key] for key in shared_keys})
    if own := {key: value for key, value in values.items() if key not in shared_keys}:
        set_values(client.folders, own)
    with contextlib.suppress(CodyError), client.opened() as services:
        services.publish()
        after_change(services)


def config(client: Connection) -> Config:
    """The config in force, which has a shared ledger's `[credit]`."""
    if not _is_shared(client):
        return load_config(client.folders)
    with client.opened() as services:
        services.ledger.standing()
        return services.config


def _is_shared(client: Connection) -> bool:
    with contextlib.suppress(CodyError):
        config = load_config(client.folders)
        if os.path.exists(client.folders.ledger) or read_ledger_url(config.key_file):
            with Services(config) as services:
                return services.shared_ledger() is not None
    return False


def _configure_shared(client: Connection, values: Mapping[str, Any]) -> None:
    from cody.base.config.edit import edited_credit

    is_off = values == {"credit.enabled": False}
    if is_off:  # runs here see this file at once, and the next visit tells the server
        write_atomically(client.folders.off_switch, b"", durable=True)
    with client.opened() as services:
        if is_off and services.live.is_switched_off:
            client.on_notice(msg("shared.off_here_only"))
        elif not is_off and (shared := services.shared_ledger()):
            shared.change_terms(lambda credit: edited_credit(credit, values))


def off(client: Connection) -> None:
    """Stop all API use from the next request, in running processes too."""
    configure(client, {"credit.enabled": False})


def on(client: Connection) -> BalanceView:
    """Allow API use again, also after a rejected key or an empty balance."""
    configure(client, {"credit.enabled": True})
    return unblock(client)


def unblock(client: Connection) -> BalanceView:
    """Lift the block that a rejected key or an empty balance has left."""
    with client.opened() as services:
        services.ledger.unblock()
        after_change(services)
        return _balance(services.ledger)


def dashboard(
    client: Connection, out: str | None = None, language: str | None = None
) -> tuple[Path, Path]:
    """Write the static page, and the status as JSON beside it. Returns both paths."""
    from cody.app.report.dashboard.page import write_dashboard
    from cody.app.report.dashboard_place import default_page

    with client.opened() as services:
        page = Path(client.path(out)) if out else default_page(services.config)
        return page, write_dashboard(services, page, language)


def _balance(ledger: Ledger) -> BalanceView:
    route = ledger.route()
    figures: dict[str, Any] = route.figures()
    why_closed = None if route.is_open else route.explain()
    return BalanceView(**figures, estimated=route.standing["estimated"], why_closed=why_closed)


def _anchored(services: Services, anchor: Anchor) -> AnchorView:
    after_change(services)
    return AnchorView(
        **vars(_balance(services.ledger)),
        anchor_usd=dollars(anchor.amount),
        expected_usd=dollars(anchor.expected),
        gap_usd=dollars(anchor.expected - anchor.amount),
        far_off=is_far_off(anchor),
    )
