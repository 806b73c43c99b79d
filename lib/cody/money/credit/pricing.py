"""What a request cost, and the most that one can cost."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from cody.base.config.work import Price
from cody.base.store.money_types import Usage

MILLION = 1_000_000
USEFUL_REPLY = 1024
REGIONAL_FACTOR = Fraction(11, 10)  # for inference that is kept in one region


class Bill(NamedTuple):
    """What a reply is charged, and the tokens that the API reported for it."""

    amount: int
    usage: Usage
    estimated: bool = False


def read_usage(reported: Mapping[str, Any], *, long_cache: bool) -> Usage:
    """The API's `usage` object. Writes that it does not split count at the request's dearest."""
    split = reported.get("cache_creation") or {}
    short = int(split.get("ephemeral_5m_input_tokens") or 0)
    long = int(split.get("ephemeral_1h_input_tokens") or 0)
    unsplit = max(0, int(reported.get("cache_creation_input_tokens") or 0) - short - long)
    return Usage(
        input_tokens=int(reported["input_tokens"]),
        output_tokens=int(reported["output_tokens"]),
        cache_write_5m_tokens=short if long_cache else short + unsplit,
        cache_write_1h_tokens=long + unsplit if long_cache else long,
        cache_read_tokens=int(reported.get("cache_read_input_tokens") or 0),
    )


def cost(usage: Usage, price: Price, *, regional: bool = False) -> int:
    """The price of `usage` in nano-dollars, rounded up."""
    per_million = (
        usage.input_tokens * price.input
        + usage.output_tokens * price.output
        + usage.cache_write_5m_tokens * price.cache_write_5m
        + usage.cache_write_1h_tokens * price.cache_write_1h
        + usage.cache_read_tokens * price.cache_read
    )
    return math.ceil(per_million * _factor(price, usage.context, regional) / MILLION)


def _factor(price: Price, context: int, regional: bool) -> Fraction:
    is_long = price.long_context_above is not None and context > price.long_context_above
    factor = REGIONAL_FACTOR if regional else Fraction(1)
    return factor * Fraction(str(price.long_context_factor)) if is_long else factor


@dataclass(frozen=True)
class Quote:
    """A request before it leaves. Its worst case is a full reply after a miss of the cache."""

    model: str
    price: Price
    input_bound: int
    max_tokens: int
    long_cache: bool = False
    regional: bool = False  # the regional price may apply
    shortest_reply: int = USEFUL_REPLY

    def worst_case(self, reply_tokens: int) -> int:
        price = self.price
        writes = (price.cache_write_5m, price.cache_write_1h if self.long_cache else 0)
        dearest = max(price.input, price.cache_read, *writes)
        per_million = self.input_bound * dearest + reply_tokens * price.output
        return math.ceil(per_million * _factor(price, self.input_bound, self.regional) / MILLION)

    @property
    def least(self) -> int:
        """What must be left for a reply that is worth having."""
        return self.worst_case(min(self.max_tokens, self.shortest_reply))

    def longest_reply(self, room: int) -> int:
        """The most tokens that `room` pays for, which is at least `least`."""
        if self.worst_case(self.max_tokens) <= room:
            return self.max_tokens
        a_token = self.price.output * _factor(self.price, self.input_bound, self.regional) / MILLION
        return math.floor((room - self.worst_case(0)) / a_token)
