"""`cody ledger`."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import sys

import click

from cody.app.client.credit import AnchorView
from cody.app.client.ledger import MemberView
from cody.app.notify.billing_page import TEXT_LIMIT
from cody.app.report import export as exporting
from cody.base.config.user import load_config
from cody.base.core.files import KB
from cody.base.core.money import fine_usd, from_dollars, usd
from cody.base.messages import localized, msg
from cody.base.store import audit
from cody.cli.options import amount, json_option, read_input
from cody.cli.output import print_json, say, style, table
from cody.cli.results import open_client

# So that `-5` is refused as an amount, not as an unknown option.
_TAKES_AMOUNT = {"ignore_unknown_options": True}


@click.group()
def command() -> None:
    """Correct, export, verify and share cody's record of the credit."""


@command.command(context_settings=_TAKES_AMOUNT)
@click.argument("balance", metavar="USD", type=amount)
@click.option("--estimated", is_flag=True, help="The figure is a guess, not the Console's.")
@json_option
def anchor(balance: float, estimated: bool, as_json: bool) -> None:
    """Say what the balance is now, as the Console's Billing page shows it."""
    with open_client() as client:
        _report_anchor(client.anchor(balance, estimated=estimated), as_json)


@command.command(context_settings=_TAKES_AMOUNT)
@click.argument("added", metavar="USD", type=amount)
@json_option
def topup(added: float, as_json: bool) -> None:
    """Record credit that was added to this cycle."""
    with open_client() as client:
        credit = client.topup(added)
    if as_json:
        print_json({"ok": True, "topup_usd": added, **credit.as_json()})
    else:
        say(msg("ledger.added", added=_usd(added), balance=_usd(credit.balance_usd)))


@command.command()
@click.option("--text", "file", metavar="F", help="Text copied from the page; - reads a pipe.")
@click.option(
    "--browser",
    "port",
    metavar="PORT",
    type=click.IntRange(1, 65535),
    help="The debugging port of a Chrome that has the page open.",
)
@json_option
def sync(file: str | None, port: int | None, as_json: bool) -> None:
    """Anchor to the balance on the Console's Billing page."""
    if file is not None and port is None:
        source, loaded_at, text = "text", None, read_input(file, TEXT_LIMIT)
    elif port is not None and file is None:
        from cody.app.notify.browser import billing_page

        source, (loaded_at, text) = "browser", billing_page(port)
    else:
        raise click.UsageError(msg("billing.one_source"))
    with open_client() as client:
        _report_anchor(client.sync(text, source=source, at=loaded_at), as_json)


@command.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "json"], case_sensitive=False),
    help="CSV, unless --out ends in .json.",
)
@click.option(
    "--type",
    "types",
    type=click.Choice(audit.ENTRY_TYPES, case_sensitive=False),
    multiple=True,
    help="Only rows of this type. Charges are the money that was spent.",
)
@click.option("--out", metavar="F", help="Write a file. A CSV file gets the BOM that Excel needs.")
@json_option
def export(form: str | None, types: tuple[str, ...], out: str | None, as_json: bool) -> None:
    """Print the ledger's rows, oldest first."""
    as_json = as_json or (form or os.path.splitext(out or "")[1][1:].lower()) == "json"
    write = exporting.write_json if as_json else exporting.write_csv
    with open_client() as client, contextlib.ExitStack() as opened:
        rows = opened.enter_context(contextlib.closing(client.export(types or audit.ENTRY_TYPES)))
        first = list(itertools.islice(rows, 1))  # a ledger that fails must not empty the file
        file = sys.stdout
        if out:
            exporting.refuse_own_file(load_config(), out)
            encoding = "utf-8" if as_json else "utf-8-sig"
            file = opened.enter_context(open(out, "w", encoding=encoding, newline=""))
        write(itertools.chain(first, rows), file)
    if out:
        say(msg("ledger.wrote", path=out), err=True)


@command.command()
@json_option
def verify(as_json: bool) -> None:
    """Recompute every sum from the rows. Exits 1 if any disagrees."""
    with open_client() as client:
        found = client.verify()
    if as_json:
        print_json(found.as_json())
    elif found.balance_usd is not None:
        rows = {name: found.rows[name] for name in ("hold", "charge", "anchor")}
        say(msg("ledger.verified", balance=_usd(found.balance_usd), **rows))
    else:
        for problem in found.problems:
            say(style(msg("ledger.wrong"), fg="red"), problem)
        say(msg("ledger.restore"))
    if not found.ok:
        sys.exit(1)


@command.command()
@click.argument("url", required=False)
@click.option("--member", metavar="NAME", help="Your name in the ledger. Your login name if none.")
@json_option
def connect(url: str | None, member: str | None, as_json: bool) -> None:
    """Share the ledger with other machines, on PostgreSQL.

    Give - to read the URL from a pipe, or nothing to be asked for it.
    """
    if url is None and sys.stdin.isatty():
        question = localized(msg("shared.url_prompt"))
        url = click.prompt(question, "", hide_input=True, show_default=False, err=True)
    elif url == "-":
        url = read_input("-", 10 * KB)
    with open_client() as client:
        joined = client.connect(url, member)
    if as_json:
        return print_json({"ok": True, **joined.as_json()})
    say(msg("shared.connected", server=joined.server, member=joined.member))
    added = fine_usd(from_dollars(joined.added_usd))
    say(msg("shared.first") if joined.first else msg("shared.later", added=added))
    say(msg("shared.standing", balance=_usd(joined.balance_usd), floor=_usd(joined.floor_usd)))
    for warning in joined.warnings:
        say(style(warning, fg="yellow"))
    return None


@command.command()
@click.option("--offline", is_flag=True, help="If the server is away, use its last known balance.")
@json_option
def disconnect(offline: bool, as_json: bool) -> None:
    """Go back to a ledger of this machine's own, with the shared balance."""
    with open_client() as client:
        balance = client.disconnect(offline=offline)
    if as_json:
        print_json({"ok": True, "balance_usd": balance})
    else:
        say(msg("shared.disconnected", balance=_usd(balance)))


@command.command()
@json_option
def members(as_json: bool) -> None:
    """Show what each member of the shared ledger has spent in this cycle."""
    with open_client() as client:
        everyone, silent = client.members(), client.silent_holds()
    if as_json:
        holds = [hold.as_json() for hold in silent]
        return print_json({"members": [it.as_json() for it in everyone], "silent_holds": holds})
    header = [msg(f"shared.column_{name}") for name in ("member", "spent", "held", "cap")]
    table([*header, ""], [*map(_member_row, everyone)], right=(1, 2, 3))
    for hold in silent:
        say(style(hold.warning, fg="yellow"))
    return None


def _cap(typed: str | float) -> float:
    return math.inf if str(typed).strip().lower() == "none" else amount(typed)


@command.command(context_settings=_TAKES_AMOUNT)
@click.argument("member", metavar="NAME")
@click.argument("cap", metavar="USD", type=_cap)
@json_option
def allow(member: str, cap: float, as_json: bool) -> None:
    """Cap what a member may spend in each cycle. `none` lifts the cap."""
    with open_client() as client:
        capped = client.allow(member, None if cap == math.inf else cap)
    if as_json:
        print_json({"ok": True, **capped.as_json()})
    elif cap == math.inf:
        say(msg("shared.uncapped", member=capped.member))
    else:
        spent = fine_usd(from_dollars(capped.spent_usd))
        say(msg("shared.capped", member=capped.member, cap=_usd(cap), spent=spent))


def _member_row(member: MemberView) -> list[str]:
    cap = "-" if member.cap_usd is None else _usd(member.cap_usd)
    spent, you = fine_usd(from_dollars(member.spent_usd)), msg("shared.you")
    return [member.member, spent, _usd(member.held_usd), cap, you if member.is_you else ""]


def _usd(amount: float) -> str:
    return usd(from_dollars(amount))


def _report_anchor(anchor: AnchorView, as_json: bool) -> None:
    if as_json:
        print_json({"ok": True, **anchor.as_json()})
        return
    gap = anchor.gap_usd
    way = "high" if gap > 0 else "low"
    verdict = msg(f"ledger.too_{way}", expected=_usd(anchor.expected_usd), gap=_usd(abs(gap)))
    if _usd(gap) == usd(0):
        verdict = msg("ledger.right")
    say(msg("ledger.anchored", amount=_usd(anchor.anchor_usd), verdict=verdict))
    if anchor.balance_usd != anchor.anchor_usd:
        say(msg("ledger.since_then", balance=_usd(anchor.balance_usd)))
    if anchor.far_off:
        say(style(msg(f"ledger.far_too_{way}"), fg="yellow"))
