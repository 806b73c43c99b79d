"""The samples are written from a description of the Billing page, not copied from it."""

import contextlib
import html
import time
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cody.app.notify.billing_page import TEXT_LIMIT, read_balance
from cody.app.notify.browser import billing_page, is_billing
from cody.base.core.errors import CodyError
from cody.base.core.money import USD
from tests.app.notify.service import Service
from tests.money.credit.account import nano

SAMPLES = Path(__file__).with_name("fixtures")
ENGLISH, KOREAN = ((SAMPLES / f"billing-{name}.txt").read_text("utf-8") for name in ("en", "ko"))
COPIES = {
    "as it is": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "spaced out": lambda text: text.replace("\n", " \n\n  ").replace(" ", "\u00a0"),
    "a cell to a line": lambda text: text.replace("\t", "\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "upper case": str.upper,
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("page", [ENGLISH, KOREAN], ids=["en", "ko"])
def test_each_kind_of_credit_gets_its_own_amount(page, copy):
    text = COPIES[copy](page.replace("$0.00", "$1,012.50"))
    assert read_balance(text, "plan", 200 * USD) == nano(56.87)
    assert read_balance(text, "purchased", 200 * USD) == nano(1012.5)


@pytest.mark.parametrize(
    ("text", "balance"),
    [
        ("프로모션 크레딧 US$56.87 사용 가능", 56.87),
        ("프로모션 크레딧US$56.87사용 가능", 56.87),
        ("Credit balance $0.00 Promotional credits $56.87 available", 56.87),
        ("Promotional credits\n$0.00 available\nCredit balance\n$30.00", 0),
        ("Promotional credits\nUltra plan 56.87 / 200\nPage 1 / 3", 56.87),
        ("Promotional credits\n$61.87\nUltra 56.87 / 200\nGift 5.00 / 5.00", 61.87),
        ("Promotional credits\n$56.87\n56.87 / 200\nExpired 12.00 / 200", 56.87),
    ],
)
def test_a_part_of_the_page_is_enough(text, balance):
    assert read_balance(text, "plan", 200 * USD) == nano(balance)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (ENGLISH.replace("56.87 /", "51.20 /"), "promotional credit $51.20 / $200.00 in the table"),
        (KOREAN + "프로모션 크레딧 US$9.00 사용 가능", "promotional credit $9.00"),
        (ENGLISH.partition("\nPromotional credits\n")[0], "Found: purchased credit $0.00."),
        ("Promotional credits\nPromotional credits of $200.00 come monthly.", "no balance"),
        ("Promotional credits\nInvoice history\n$200.00", "no balance"),
        ("Promotional credits\n56.87 / 200\n12.00 / 200", "$12.00 / $200.00"),
        ("Promotional credits\n56,87 $ available", "no balance"),
        ("Promotional credits\n-$3.00", "no balance"),
        ("$56.87\nPromotional credits\n$0.00\nCredit balance", "no balance"),
        ("", "no balance"),
    ],
    ids=range(10),
)
def test_a_doubtful_page_is_refused_with_what_was_found(text, found):
    with pytest.raises(CodyError, match="nothing was anchored") as refusal:
        read_balance(text, "plan", 200 * USD)
    assert found in str(refusal.value)


@given(st.data(), st.sampled_from([ENGLISH, KOREAN]))
def test_a_page_with_lines_lost_or_noise_added_never_gives_a_wrong_amount(data, page):
    noise = st.text(st.characters(exclude_categories=["N", "Cs"]), max_size=8)
    lines = [data.draw(st.one_of(st.just(line), st.just(line), noise)) for line in page.split("\n")]
    with contextlib.suppress(CodyError):
        assert read_balance("\n".join(lines), "plan", 200 * USD) == nano(56.87)


def test_text_from_a_pipe_anchors_and_a_large_gap_is_reported(account):
    account.open()
    said = account.cody("ledger", "sync", "--text", "-", input=KOREAN).stdout
    assert "Anchored at $56.87. The estimate was $200.00, which is $143.13 too high." in said
    assert "large gap" in said
    again = account.json("ledger", "sync", "--text", SAMPLES / "billing-en.txt")
    assert (again["gap_usd"], again["far_off"], account.balance) == (0, False, 56.87)


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["sync", "--text", "-"], ENGLISH.replace("56.87 /", "5.00 /"), "readings disagree"),
        (["sync", "--text", "-"], "x" * (TEXT_LIMIT + 1), "512 kB"),
        (["sync"], "", "either --text F or --browser PORT"),
        (["anchor", "-5"], "", "not an amount"),
    ],
    ids=["doubt", "too long", "no source", "negative"],
)
def test_a_refusal_is_one_line_and_anchors_nothing(account, arguments, text, message):
    ledger = account.open()
    (line,) = account.cody("ledger", *arguments, input=text, expect=2).stderr.splitlines()
    assert message in line
    assert ledger.rows.anchors() == []


def test_amounts_are_taken_as_typed(account):
    account.open()
    assert account.json("ledger", "anchor", "1,200.50", "--estimated")["gap_usd"] == -1000.5
    assert "The balance is $1,257.37" in account.cody("ledger", "topup", "$56.87").stdout
    assert account.ledger.standing()["estimated"]


def as_html(text):
    def block(line):
        cells = "".join(f"<td>{html.escape(cell)}</td>" for cell in line.split("\t"))
        return f"<table><tr>{cells}</tr></table>" if "\t" in line else f"<p>{html.escape(line)}</p>"

    hidden = "<p hidden>Promotional credits $999.00 available</p>"
    return '<link rel="icon" href="data:,">' + hidden + "".join(map(block, text.splitlines()))


def test_an_open_tab_anchors_as_of_its_loading_and_is_left_alone(account, chromium):
    ledger = account.open()
    sync = ("ledger", "sync", "--browser", chromium.port)
    with Service(as_html(KOREAN)) as console:
        tab = chromium.open(f"http://{console.address}/settings/billing")
        tab.evaluate("Object.defineProperty(document, 'cookie', {get() { window.read = true }})")
        loaded_at = tab.evaluate("performance.timeOrigin") / 1000
        account.now = time.time()
        account.spend(2)
        said = account.user.cody(*sync).stdout
        assert "With what was recorded since then, the balance is $54.87" in said
        assert "large gap" in said
        assert ledger.rows.anchors()[0].at == pytest.approx(loaded_at, abs=0.001)
        assert (console.visits, tab.evaluate("window.read")) == (["/settings/billing"], None)

        ledger.anchor(50 * USD)
        assert "older than the last anchor" in account.user.cody(*sync, expect=2).stderr
        assert account.balance == 50

        console.page = as_html(ENGLISH.replace("56.87", "49.10"))
        chromium.open(f"http://{console.address}/settings/billing")
        assert account.user.json(*sync)["balance_usd"] == 49.1


def test_other_tabs_and_other_programs_are_not_read(user, chromium):
    with Service(as_html(ENGLISH)) as other:
        chromium.open(f"http://{other.address}/blog")
        with pytest.raises(CodyError, match="has no Billing tab"):
            billing_page(chromium.port)
        with pytest.raises(CodyError, match="No Chrome answers"):
            billing_page(other.server_port)


@pytest.mark.parametrize(
    ("url", "counts"),
    [
        ("https://platform.claude.com/settings/billing?tab=credits", True),
        ("https://console.anthropic.com/settings/billing", True),
        ("https://platform.claude.com/settings/keys?from=/billing", False),
        ("https://platform.claude.com.example.invalid/settings/billing", False),
        ("http://127.0.0.1:8000/settings/billing", False),
    ],
)
def test_only_the_console_moves_a_real_ledger(monkeypatch, url, counts):
    monkeypatch.delenv("CODY_AGENT_STATE", raising=False)
    assert is_billing(url) == counts
