import pytest
from hypothesis import given
from hypothesis import strategies as st

from cody.base.config.user import parse_settings
from cody.base.store.money_types import Usage
from cody.money.credit.pricing import Quote, cost, read_usage
from tests.money.credit.account import nano

PRICES = parse_settings("", "defaults").prices
SONNET, HAIKU = PRICES["claude-sonnet-5-6"], PRICES["claude-haiku-5-5"]
tokens = st.integers(0, 300_000)


def test_each_kind_of_cached_token_is_priced_once():
    reported = {
        "input_tokens": 1_000,
        "output_tokens": 2_000,
        "cache_read_input_tokens": 100_000,
        "cache_creation_input_tokens": 30_000,
        "cache_creation": {
            "ephemeral_5m_input_tokens": 10_000,
            "ephemeral_1h_input_tokens": 20_000,
        },
    }
    usage = read_usage(reported, long_cache=True)
    assert usage == Usage(1_000, 2_000, 10_000, 20_000, 100_000)
    assert cost(usage, SONNET) == nano(0.002 + 0.02 + 0.025 + 0.08 + 0.01)


@pytest.mark.parametrize(("long_cache", "dollars"), [(False, 2.5), (True, 4)])
def test_unsplit_writes_cost_the_dearest_that_the_request_asked_for(long_cache, dollars):
    reported = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 10**6}
    reported |= {"cache_creation": None, "cache_read_input_tokens": None}
    assert cost(read_usage(reported, long_cache=long_cache), SONNET) == nano(dollars)


def test_shipped_cache_writes_are_multiples_of_the_input_price():
    for price in PRICES.values():
        assert (price.cache_write_5m * 4, price.cache_write_1h) == (
            price.input * 5,
            price.input * 2,
        )


def test_a_long_context_multiplies_the_whole_request():
    assert cost(Usage(1, 1_000, cache_read_tokens=99_999), HAIKU) == 100 + 500_000 + 999_990
    assert cost(Usage(1, 1_000, cache_read_tokens=100_000), HAIKU) == 5 * 1_500_100


@given(st.builds(Usage, *[tokens] * 5), st.sampled_from(sorted(PRICES)))
def test_no_reply_costs_more_than_its_worst_case(usage, model):
    long_cache = usage.cache_write_1h_tokens > 0
    quote = Quote(model, PRICES[model], usage.context, usage.output_tokens, long_cache)
    assert cost(usage, PRICES[model]) <= quote.worst_case(usage.output_tokens)


@given(tokens, st.integers(0, nano(3)), st.sampled_from(sorted(PRICES)))
def test_the_longest_reply_is_the_longest_that_fits(input_bound, spare, model):
    quote = Quote(model, PRICES[model], input_bound, 64_000)
    room = quote.least + spare
    longest = quote.longest_reply(room)
    assert longest >= 1024
    assert quote.worst_case(longest) <= room
    assert longest == 64_000 or quote.worst_case(longest + 1) > room
