from __future__ import annotations

import re
import sys
from datetime import date, datetime, timezone
from typing import Any

import click

from cody.cli.options import amount, json_option
from cody.cli.output import say
from cody.cli.results import open_client
from cody.cli.settings import ask_for_key, change_settings, reopen_route
from cody.config.base import validate
from cody.config.credit import Credit
from cody.config.key import KEY_NAME, outside_secrets, read_ledger_url, read_secrets, write_key
from cody.config.user import Config
from cody.core import clock
from cody.core.errors import CodyError
from cody.core.money import brief_usd, from_dollars
from cody.core.route import HOST_ADVICE

KINDS = click.Choice(["plan", "purchased"], case_sensitive=False)
_EXPIRY_HELP = "A date (2027-01-15), `monthly 15` for the day that it renews, or `never`."


def expiry(typed: str | dict[str, Any]) -> dict[str, Any]:
    """A click type: the `cycle` table that the words mean."""
    if isinstance(typed, dict):
        return typed
    words = typed.strip().lower()
    if words in ("never", "none"):
        return {"mode": "none"}
    if monthly := re.fullmatch(r"monthly[ :=]*(\d\d?)", words):
        return {"mode": "monthly", "reset_day": int(monthly[1])}
    try:
        if day := re.fullmatch(r"(\d{4})\D+(\d\d?)\D+(\d\d?)\D?", words):
            return {"mode": "fixed", "expires_at": date(*map(int, day.groups()))}
        moment = datetime.fromisoformat(words.upper().replace("Z", "+00:00"))
    except ValueError:
        raise ValueError(f"{typed[:40]!r} is no expiry. {_EXPIRY_HELP}") from None
    return {"mode": "fixed", "expires_at": moment}


@click.command("setup")
@click.option("--key-stdin", is_flag=True, help="Read the API key from standard input.")
@click.option("--kind", type=KINDS, help="Credit that comes with a plan, or that you bought.")
@click.option("--amount", "--grant", "grant", type=amount, metavar="USD", help="A cycle's credit.")
@click.option("--expires", "--expiry", "cycle", type=expiry, metavar="WHEN", help=_EXPIRY_HELP)
@click.option("--floor", type=amount, metavar="USD", help="Kept unspent. Half by default.")
@click.option("--balance", type=amount, metavar="USD", help="What is left now, if some is used.")
@click.option("--timezone", "zone", metavar="ZONE", help="Like Asia/Seoul. This machine's if none.")
@json_option
def command(key_stdin: bool, zone: str | None, as_json: bool, **given: Any) -> None:
    """Tell cody about your credit and key. On a terminal it asks for what no flag gives."""
    config = _config()
    credit, asks = config.settings.credit, sys.stdin.isatty() and not as_json
    has_key = KEY_NAME in read_secrets(config.key_file) | outside_secrets(config.key_file)
    key = ask_for_key() if key_stdin or (asks and not has_key) else None
    if asks:
        _interview(given, credit)
    if given["grant"] is None and not credit.grant:
        raise CodyError("There is no terminal to ask in. Pass at least --amount USD.")
    change_settings({**_settings(given, credit), **({"credit.timezone": zone} if zone else {})})
    if key:
        write_key(config.key_file, key)
    if given["balance"] is not None:
        with open_client() as client:
            client.anchor(given["balance"])
    _say_saved(_config(), as_json)


def _say_saved(config: Config, as_json: bool) -> None:
    credit = config.settings.credit
    if credit.kind == "plan":
        say(f"Note: {HOST_ADVICE}.", err=as_json)
    terms = f"{brief_usd(credit.grant)} of {credit.kind} credit, floor {brief_usd(credit.floor)}"
    place = "the shared ledger" if read_ledger_url(config.key_file) else config.folders.config_file
    reopen_route(as_json, f"Saved in {place}: {terms}.")


def _config() -> Config:
    with open_client() as client:
        return client.config()


def _interview(given: dict[str, Any], credit: Credit) -> None:
    def ask(name: str, question: str, kind: Any, default: object) -> None:
        if given[name] is None:
            given[name] = click.prompt(question, type=kind, default=default)

    ask("kind", "Kind of credit", KINDS, credit.kind)
    ask("grant", "Amount in dollars", amount, brief_usd(credit.grant) if credit.grant else None)
    say(_EXPIRY_HELP)
    ask("cycle", "When does it expire", expiry, "never" if given["kind"] != "plan" else None)
    floor = (
        from_dollars(given["grant"]) // 2 if credit.chosen_floor is None else credit.chosen_floor
    )
    ask("floor", "Floor, which cody leaves unspent", amount, brief_usd(floor))
    if given["balance"] is None and click.confirm("Is some of it used already?"):
        ask("balance", "Dollars left now", amount, None)


def _settings(given: dict[str, Any], credit: Credit) -> dict[str, Any]:
    values = {"credit.kind": given["kind"]}
    for name in ("grant", "floor"):
        if (value := given[name]) is not None:
            values[f"credit.{name}_usd"] = value if value % 1 else int(value)
    if cycle := given["cycle"]:
        values["credit.cycle"] = _with_start(cycle, credit)
    return {key: value for key, value in values.items() if value is not None}


def _with_start(cycle: dict[str, Any], credit: Credit) -> dict[str, Any]:
    """Charges of a cycle that has ended must not count against the new one."""
    if cycle["mode"] != "fixed":
        return cycle
    now = clock.now()
    proposed = validate(Credit, {"timezone": credit.timezone, "cycle": cycle}, "--expires")
    if proposed.bounds(now)[1][0] <= now:
        raise CodyError("That expiry has passed. Give the present cycle's.")
    goes_on = credit.cycle.mode == "fixed" and now < credit.bounds(now)[1][0]
    start = credit.cycle.start_at if goes_on else datetime.fromtimestamp(int(now), timezone.utc)
    return {**cycle, "start_at": start} if start else cycle
