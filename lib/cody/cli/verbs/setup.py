from __future__ import annotations

import re
import subprocess
import sys
from datetime import date, datetime, timezone
from typing import Any

import click

from cody.base.config.base import validate
from cody.base.config.credit import Credit
from cody.base.config.key import outside_secrets, read_ledger_url, read_secrets, write_key
from cody.base.config.user import Config
from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.money import brief_usd, from_dollars
from cody.base.core.route import HOST_ADVICE
from cody.base.core.secrets import KEY_NAME
from cody.base.messages import localized, msg
from cody.cli.options import amount, json_option
from cody.cli.output import say, warn
from cody.cli.results import open_client
from cody.cli.settings import ask_for_key, change_settings, reopen_route

KINDS = click.Choice(["plan", "purchased"], case_sensitive=False)
_EXPIRY_HELP = msg("credit_setup.expiry")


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
        raise ValueError(
            msg("credit_setup.no_expiry", typed=typed[:40], forms=_EXPIRY_HELP)
        ) from None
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
        raise CodyError(msg("credit_setup.no_terminal"))
    change_settings({**_settings(given, credit), **({"credit.timezone": zone} if zone else {})})
    if key:
        write_key(config.key_file, key)
    if given["balance"] is not None:
        with open_client() as client:
            client.anchor(given["balance"])
    _offer_sandbox(_config(), asks=asks)
    _say_saved(_config(), as_json)


def _offer_sandbox(config: Config, *, asks: bool) -> None:
    from cody.confine.probe import NoSandbox
    from cody.environment.sandbox import chosen_backend

    try:
        chosen_backend(config)
    except NoSandbox as missing:
        command = missing.details.get("fix")
        if asks and command and click.confirm(localized(msg("sandbox.offer", command=command))):
            subprocess.run(str(command), shell=True, check=False)
            _offer_sandbox(config, asks=False)
        else:
            warn(str(missing))


def _say_saved(config: Config, as_json: bool) -> None:
    credit = config.settings.credit
    if credit.kind == "plan":
        say(msg("credit_setup.note", advice=HOST_ADVICE), err=as_json)
    amounts = {"grant": brief_usd(credit.grant), "floor": brief_usd(credit.floor)}
    kind = msg(f"credit_setup.kind_{credit.kind}")
    place = (
        msg("config.shared_ledger")
        if read_ledger_url(config.key_file)
        else config.folders.config_file
    )
    reopen_route(as_json, msg("credit_setup.saved", place=place, kind=kind, **amounts))


def _config() -> Config:
    with open_client() as client:
        return client.config()


def _interview(given: dict[str, Any], credit: Credit) -> None:
    def ask(name: str, question: str, kind: Any, default: object) -> None:
        if given[name] is None:
            given[name] = click.prompt(localized(question), type=kind, default=default)

    ask("kind", msg("credit_setup.ask_kind"), KINDS, credit.kind)
    ask(
        "grant",
        msg("credit_setup.ask_grant"),
        amount,
        brief_usd(credit.grant) if credit.grant else None,
    )
    say(_EXPIRY_HELP)
    ask(
        "cycle", msg("credit_setup.ask_cycle"), expiry, "never" if given["kind"] != "plan" else None
    )
    floor = (
        from_dollars(given["grant"]) // 2 if credit.chosen_floor is None else credit.chosen_floor
    )
    ask("floor", msg("credit_setup.ask_floor"), amount, brief_usd(floor))
    if given["balance"] is None and click.confirm(localized(msg("credit_setup.ask_used"))):
        ask("balance", msg("credit_setup.ask_balance"), amount, None)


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
        raise CodyError(msg("credit_setup.passed"))
    goes_on = credit.cycle.mode == "fixed" and now < credit.bounds(now)[1][0]
    start = credit.cycle.start_at if goes_on else datetime.fromtimestamp(int(now), timezone.utc)
    return {**cycle, "start_at": start} if start else cycle
