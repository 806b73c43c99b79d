"""`setup`, `key set` and `config`."""

import os
import subprocess
import sys

import pytest

from cody.base.config.key import read_key, typed_key
from cody.base.config.user import load_config, parse_settings
from cody.base.core.errors import CodyError
from cody.base.core.money import parse_usd
from tests.support import KEY, posix_only, write_files


def test_setup_by_flags(user):
    assert "--amount" in user.cody("setup", expect=2).stderr
    flags = ("--key-stdin", "--amount", "1,200.50", "--expires", "2099. 1. 15.", "--floor", "$50")

    said = user.cody("setup", *flags, "--balance", "$56.87", "--timezone", "Asia/Seoul", input=KEY)

    assert "IDE extension" in said.stdout and KEY not in said.stdout
    status = user.json("status")
    assert (status["balance_usd"], status["floor_usd"], status["route"]) == (56.87, 50, "api")
    assert "has passed" in user.cody("setup", "--expires", "2020-01-01", expect=2).stderr


@posix_only
def test_setup_asks_on_a_terminal_and_asks_again_after_a_slip(user):
    keyboard, terminal = os.openpty()
    user.cody("key", "set", input=KEY)
    os.write(keyboard, b"\nlots\n$200\nMonthly 15\n\nn\n")
    command = [sys.executable, "-m", "cody", "setup"]
    subprocess.run(command, env=user.env, stdin=terminal, check=True, timeout=60)
    os.close(terminal)
    os.close(keyboard)

    credit = load_config().settings.credit
    assert (credit.kind, credit.grant, credit.floor) == ("plan", 200 * 10**9, 100 * 10**9)
    assert credit.cycle.reset_day == 15


def test_key_set_keeps_the_other_lines_of_a_shared_file_and_makes_it_private(user):
    others = "\ufeff# 메모\r\nDB='a b'\r\n"
    write_files(user.home, {".env": others + "export anthropic_credit_api_key=old-old-old\r\nZ=1"})
    user.cody("config", "set", "api.key_file", "~/.env")

    user.cody("key", "set", input=f"\ufeff ANTHROPIC_API_KEY='{KEY}'\r\n")

    shared = user.home / ".env"
    assert shared.read_bytes().decode() == f"{others}Z=1\r\nANTHROPIC_CREDIT_API_KEY={KEY}\r\n"
    assert read_key(shared) == KEY
    assert os.name == "nt" or shared.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("words", [("key", "set", KEY), ("config", "set", "api.key_file", KEY)])
def test_a_key_on_the_command_line_is_refused_and_not_repeated(user, words):
    said = user.cody(*words, expect=2).stderr
    assert "cody key set" in said and KEY not in said


@pytest.mark.parametrize("typed", ["", "키를 여기에", "sk-ant-" + "oat01-0123456789"])
def test_what_is_no_api_key(typed):
    with pytest.raises(CodyError, match="Console"):
        typed_key(typed)


def test_config_set_keeps_comments_and_line_ends_and_refuses_a_bad_value(user):
    write_files(
        user.state, {"config.toml": "\ufeff# 내 설정\r\n[credit]\r\ngrant_usd = 200 # 월\r\n"}
    )
    file = user.state / "config.toml"

    user.cody("config", "set", "credit.floor_usd", "$56.87")

    kept = file.read_bytes()
    assert kept.decode().startswith("# 내 설정\r\n[credit]\r\ngrant_usd = 200 # 월\r\n")
    assert user.cody("config", "get", "credit.floor_usd").stdout == "56.87\n"
    assert "credit.floor_usd" in user.cody("config", "set", "credit.flor", "1", expect=2).stderr
    assert "floor_usd" in user.cody("config", "get", "credit.flor_usd", expect=2).stderr
    assert file.read_bytes() == kept
    assert user.cody("config", "path").stdout == f"{file}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[credit]\ngrant = 5",
            "unknown key credit.grant. The nearest valid one is credit.grant_usd",
        ),
        ("[credit]\ngrant_usd = -5", "credit.grant_usd"),
        ("[credit]\ngrant_usd = nan", "credit.grant_usd"),
        ("[credit]\ntimezone = 'Seoul/Asia'", "credit.timezone"),
        ("credit = 5", "should be a table"),
        ('[api]\nkey_file = "C:\\Users\\kim\\.env"', "single quotes"),
        ("[api]\nbase_url = 'api.example'", "api.base_url"),
    ],
)
def test_a_config_error_names_the_file_the_key_and_the_fix(text, message):
    with pytest.raises(CodyError, match=f"config.toml.*{message}"):
        parse_settings(text, "config.toml")


@pytest.mark.parametrize("typed", ["1200.5", "1,200.50", " $1,200.50 ", "US$1200.50"])
def test_amounts_as_typed(typed):
    assert parse_usd(typed) == 1_200_500_000_000


@pytest.mark.parametrize("typed", ["1,20", "1.200,50", "₩5000", "-1", "1e9", "inf", ""])
def test_an_ambiguous_amount_is_refused(typed):
    with pytest.raises(ValueError):
        parse_usd(typed)


@pytest.mark.parametrize(
    ("cycle", "complaint"),
    [
        ('mode = "fixed"', "needs expires_at"),
        ('mode = "monthly"', "needs reset_day"),
        ("reset_day = 3", 'needs mode = "fixed" or mode = "monthly"'),
        ('mode = "fixed", expires_at = 1900-01-01', "between 1971 and 2999"),
    ],
)
def test_a_cycle_that_is_not_complete(cycle, complaint):
    with pytest.raises(CodyError, match=complaint):
        parse_settings(f"credit.cycle = {{ {cycle} }}", "config.toml")
