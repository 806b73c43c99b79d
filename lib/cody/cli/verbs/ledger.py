"""`cody ledger`."""

from __future__ import annotations

import contextlib
import os
import sys

import click

from cody.cli.options import amount, json_option, read_input
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client
from cody.client.credit import AnchorView
from cody.config.user import load_config
from cody.core.money import dollars, from_dollars, usd
from cody.core.text import count
from cody.notify.billing_page import TEXT_LIMIT
from cody.report import export as exporting
from cody.services import Services
from cody.store import audit

# So that `-5` is refused as an amount, not as an unknown option.
_TAKES_AMOUNT = {"ignore_unknown_options": True}


@click.group()
def command() -> None:
    """Correct, export and verify cody's record of the credit."""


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
        say(f"Added {_usd(added)}. The balance is {_usd(credit.balance_usd)}.")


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
        from cody.notify.browser import billing_page

        source, (loaded_at, text) = "browser", billing_page(port)
    else:
        raise click.UsageError("Give either --text F or --browser PORT")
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
    with Services(load_config()) as services, contextlib.ExitStack() as opened:
        file = sys.stdout
        if out:
            exporting.refuse_own_file(services.config, out)
            encoding = "utf-8" if as_json else "utf-8-sig"
            file = opened.enter_context(open(out, "w", encoding=encoding, newline=""))
        rows = exporting.rows(services, dict.fromkeys(types or audit.ENTRY_TYPES))
        write(opened.enter_context(contextlib.closing(rows)), file)
    if out:
        say(f"Wrote {out}.", err=True)


@command.command()
@json_option
def verify(as_json: bool) -> None:
    """Recompute every sum from the rows. Exits 1 if any disagrees."""
    # Without recovery, which would write to a ledger that is in doubt.
    with Services(load_config()) as services:
        with services.ledger.history() as history:
            problems, counts = history.inconsistencies(), history.counts()
        balance = None if problems else services.ledger.route().standing["balance"]
    if as_json:
        in_dollars = None if balance is None else dollars(balance)
        print_json(
            {"ok": not problems, "problems": problems, "rows": counts, "balance_usd": in_dollars}
        )
    elif balance is not None:
        rows = ", ".join(count(counts[name], name) for name in ("hold", "charge", "anchor"))
        say(f"Every sum agrees with the rows ({rows}). The balance is {usd(balance)}.")
    else:
        for problem in problems:
            say(style("wrong: ", fg="red"), problem)
        say("Restore a backup, or move the ledger away and use `cody ledger anchor`.")
    if problems:
        sys.exit(1)


def _usd(amount: float) -> str:
    return usd(from_dollars(amount))


def _report_anchor(anchor: AnchorView, as_json: bool) -> None:
    if as_json:
        print_json({"ok": True, **anchor.as_json()})
        return
    gap = anchor.gap_usd
    off = f"{_usd(abs(gap))} too {'high' if gap > 0 else 'low'}"
    verdict = "right" if _usd(gap) == usd(0) else f"{_usd(anchor.expected_usd)}, which is {off}"
    say(f"Anchored at {_usd(anchor.anchor_usd)}. The estimate was {verdict}.")
    if anchor.balance_usd != anchor.anchor_usd:
        say(f"With what was recorded since then, the balance is {_usd(anchor.balance_usd)}.")
    if anchor.far_off:
        cause = (
            "Something else may be spending this credit, or a price in cody may be too low."
            if gap > 0
            else "Credit may have been added, or interrupted requests cost less than was reserved."
        )
        say(style(f"That is a large gap. {cause}", fg="yellow"))
