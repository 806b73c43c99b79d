"""What unusual replies cost, and what the API's errors do to the route."""

import base64
import zlib
from datetime import datetime, timezone

import pytest

from cody.base.config.edit import set_values
from cody.money.meter.input_bound import measure, most_pages
from cody.money.meter.replies import block_for
from cody.testing.api import Turn
from tests.money.credit.account import nano
from tests.money.meter.speaking import HELLO, post, spent

INPUT = 100 * 2_000  # a scripted reply's, in nano-dollars
OUTPUT = 20 * 10_000
LIMIT = "You have reached your specified API usage limits. You will regain access on {} UTC."


def utc(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=timezone.utc).timestamp()


def iteration(kind, input_tokens, output_tokens, **more):
    return {"type": kind, "input_tokens": input_tokens, "output_tokens": output_tokens, **more}


@pytest.mark.parametrize(
    ("events", "cost"), [(0, 0), (1, INPUT), (3, INPUT + 32_000 * 10_000)], ids=str
)
def test_an_overload_inside_a_stream_costs_what_it_can_have_used(serve, metered, events, cost):
    meter = metered(serve([Turn(text="x", overloaded=True, events_before_error=events)]).url)
    assert "overloaded_error" in post(meter, stream=True).text
    assert (spent(meter), meter.rate_limited) == (cost, 1)


def test_only_rate_limits_and_overloads_are_counted(serve, metered):
    statuses = (429, 529, 500, 400)
    meter = metered(serve([Turn.error(status, "error", "No.") for status in statuses]).url)
    assert tuple(post(meter).status_code for _ in statuses) == statuses
    assert (spent(meter), meter.rate_limited) == (0, 2)


COMPACTED = [iteration("compaction", 180_000, 3_000), iteration("message", 100, 20)]
FELL_BACK = [iteration("message", 100, 0), iteration("x", 100, 20, model="claude-opus-4-8")]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    ("usage", "cost", "unknown"),
    [
        ({"inference_geo": "us"}, (INPUT + OUTPUT) * 11 // 10, None),
        ({"inference_geo": "not_available", "service_tier": "standard"}, INPUT + OUTPUT, None),
        ({"inference_geo": "eu"}, (INPUT + OUTPUT) * 11 // 10, "usage.inference_geo"),
        ({"iterations": COMPACTED}, nano(0.39) + INPUT + OUTPUT, None),
        ({"iterations": FELL_BACK}, INPUT + 100 * 5_000 + 20 * 25_000, None),
        ({"iterations": [iteration("x", 100, 0, model="unheard-of")]}, 100 * 8_000, None),
        ({"server_tool_use": {"web_search_requests": 0}, "new": None}, INPUT + OUTPUT, None),
        ({"server_tool_use": {"web_search_requests": 2}}, INPUT + OUTPUT, "web_search_requests"),
        ({"audio_tokens": 9}, INPUT + OUTPUT, "usage.audio_tokens"),
    ],
)
def test_each_field_of_usage_is_priced_or_reported(serve, metered, stream, usage, cost, unknown):
    meter = metered(serve([Turn(text="x", usage=usage)]).url)
    post(meter, stream=stream)
    assert spent(meter) == cost
    assert [unknown in warning for warning in meter.warnings] == [True] * bool(unknown)


@pytest.mark.parametrize(("region", "second"), [("us", 26), ("global", 29)])
def test_the_regional_price_is_reserved_until_a_reply_shows_otherwise(
    serve, metered, region, second
):
    api = serve(lambda body: Turn(text="x", output_tokens=1, usage={"inference_geo": region}))
    meter = metered(api.url, budget=0.3)
    post(meter), post(meter)
    thousands = [request.body["max_tokens"] // 1000 for request in api.requests]
    assert thousands == [27, second]


@pytest.mark.parametrize("cents", [1.6, 2.5, 2.7, 10, 100])
def test_a_shortened_request_is_valid_or_does_not_leave(serve, metered, cents):
    api = serve([Turn(text="x")])
    thinking = {"type": "enabled", "budget_tokens": 31_999}
    reply = post(metered(api.url, budget=cents / 100), thinking=thinking)
    assert (reply.status_code, len(api.requests)) == ((200, 1) if cents > 2.6 else (402, 0))
    for request in api.requests:
        assert 1024 <= request.body["thinking"]["budget_tokens"] < request.body["max_tokens"]


def pdf(pages, packed=False):
    objects = b"<< /Type /Pages /Count %d >>" % pages + b"<</Type/Page>>" * pages
    if packed:
        objects = b"<< /Type /ObjStm /Filter /FlateDecode >>\nstream\r\n" + zlib.compress(objects)
    return base64.b64encode(b"%PDF-1.7\n1 0 obj" + objects + b"\nendstream").decode()


@pytest.mark.parametrize(
    ("data", "pages"),
    [
        (pdf(2), 2),
        (pdf(300), 300),
        (pdf(300, packed=True), 300),
        (pdf(900), 600),
        (pdf(3, packed=True)[:-40], 600),
        ("no PDF", 600),
        ("", 600),
    ],
    ids=range(7),
)
def test_a_pdf_is_bounded_by_its_pages(data, pages):
    assert most_pages(data) == pages
    document = {"type": "document", "source": {"type": "base64", "data": data}}
    result = {"type": "tool_result", "content": [document]}
    measured = measure(HELLO | {"messages": [{"role": "user", "content": [result]}]})
    assert 0 < measured.weight - pages * 10_000 < 2_000


@pytest.mark.parametrize(
    ("status", "text", "until"),
    [
        (400, LIMIT.format("2026-11-05 at 09:30"), "2026-11-05 09:30"),
        (400, LIMIT.format("2026-11-05").replace("API", "workspace API"), "2026-11-05"),
        (429, '{"details": {"error_code": "enforced_spend_limit_reached"}}', "2026-11-01"),
        (400, LIMIT.format("2026-13-45"), "2026-11-01"),
        (400, LIMIT.format("2026-10-01"), "2026-10-31 12:10"),
        (429, "This request would exceed your rate limit.", None),
    ],
)
def test_a_spend_limit_lasts_until_the_date_that_it_names(status, text, until):
    block = block_for(status, text.encode(), utc("2026-10-31 12:00"))
    assert block == (until and ("spend_limit", utc(until)))


def test_a_spend_limit_closes_the_route_and_lifts_by_itself(serve, metered, account):
    api = serve([Turn.error(429, "rate_limit_error", LIMIT.format("2026-11-01 at 00:00"))])
    meter = metered(api.url)

    assert [post(meter).status_code, post(meter).status_code] == [402, 402]

    assert (len(api.requests), meter.rate_limited) == (1, 0)
    assert "until 2026-11-01 00:00 UTC" in str(meter.refusal)
    account.go_to("2026-11-01 08:59")
    assert meter.spender.ledger.route().reason == "spend_limit"
    account.go_to("2026-11-01 09:00")
    assert meter.spender.ledger.route().is_open


@pytest.mark.parametrize("saved", ["[credit", "[credit]\ngrnat_usd = 1", ""])
def test_the_last_good_config_holds_and_off_still_works(user, serve, metered, saved):
    meter = metered(serve(lambda body: Turn(text="x")).url)
    config = user.state / "config.toml"
    good = config.read_bytes()
    config.write_text(saved)

    assert post(meter).status_code == 200
    (warning,) = meter.warnings
    assert "last good" in warning and "config.toml" in warning

    set_values(user.folders, {"credit.enabled": False})
    assert "switched off" in post(meter).text
    config.write_bytes(good)
    assert post(meter).status_code == (402 if saved else 200)  # an empty file took the edit itself
    set_values(user.folders, {"credit.enabled": True})
    assert post(meter).status_code == 200


def test_off_by_hand_counts_beside_a_wrong_key(user, serve, metered):
    meter = metered(serve([]).url)
    (user.state / "config.toml").write_text("[credit]\nenabled = false\ngrnat_usd = 1")
    assert "switched off" in post(meter).text
