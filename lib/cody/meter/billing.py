"""What a reply is charged, from what the API reported and how far the reply got."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from cody.config.work import Price
from cody.credit.pricing import Bill, cost, read_usage
from cody.credit.spending import Permit
from cody.meter.replies import MALFORMED, Reply
from cody.store.ledger_rows import NO_USAGE, Usage

_GLOBAL = (None, "", "global", "not_available")
# Fields that are priced, or that only break down what is.
_UNDERSTOOD = {
    *("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
    *("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens", "output_tokens_details"),
    *("type", "model"),
}
_USUAL_VALUES = {
    "inference_geo": (*_GLOBAL, "us"),
    "service_tier": ("standard",),
    "speed": ("standard",),
}


def is_regional(reported: Mapping[str, Any]) -> bool:
    return reported.get("inference_geo") not in _GLOBAL


def bill_for(reply: Reply, permit: Permit, prices: Mapping[str, Price]) -> Bill | None:
    """None for a stream that failed before it began. What is unknown counts at its worst."""
    failed_early = reply.error is not None and not reply.has_output
    if failed_early and not reply.usage:
        return None
    try:
        if reply.is_final:
            return _final_bill(reply.usage, permit, prices)
        usage = read_usage(reply.usage, long_cache=permit.quote.long_cache)
    except MALFORMED:
        usage = NO_USAGE
    if not (usage.context or failed_early):
        return Bill(permit.reservation.amount, NO_USAGE, estimated=True)
    at_worst = usage._replace(output_tokens=0 if failed_early else permit.max_tokens)
    amount = cost(at_worst, permit.quote.price, regional=is_regional(reply.usage))
    return Bill(amount, usage._replace(output_tokens=0), estimated=True)


def _final_bill(reported: Mapping[str, Any], permit: Permit, prices: Mapping[str, Price]) -> Bill:
    """The sum of the iterations, where there are any: the top-level counts leave some out."""
    quote, regional = permit.quote, is_regional(reported)
    amount, usages, estimated = 0, [], False
    for part in reported.get("iterations") or [reported]:
        usage = read_usage(part, long_cache=quote.long_cache)
        model = part.get("model") or quote.model
        price = quote.price if model == quote.model else prices.get(model)
        candidates = [price] if price else prices.values()
        amount += max(cost(usage, each, regional=regional) for each in candidates)
        estimated |= price is None
        usages.append(usage)
    return Bill(amount, Usage(*map(sum, zip(*usages, strict=True))), estimated)


def unknown_fields(reported: Mapping[str, Any], prefix: str = "usage.") -> Iterator[str]:
    """The fields of `usage` that hold something for which cody has no price."""
    for name, value in reported.items():
        if name in _UNDERSTOOD or not value or value in _USUAL_VALUES.get(name, ()):
            continue
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict):
                yield from unknown_fields(part, f"{prefix}{name}.")
            else:
                yield prefix + name
