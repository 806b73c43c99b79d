"""Reading a request before it leaves: what it can cost, and fitting it to what was reserved."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.money.credit.pricing import USEFUL_REPLY
from cody.money.meter.input_bound import Measured, measure

LEAST_THINKING = 1024  # the API's lowest `thinking.budget_tokens`
# Any other field may add input or model calls that the request does not show, as `thread` does.
_BOUNDED = {
    "model",
    "messages",
    "system",
    "tools",
    "tool_choice",
    "max_tokens",
    "stream",
    "metadata",
    "thinking",
    "output_config",
    "output_format",
    "context_management",
    "cache_control",
    "temperature",
    "top_p",
    "top_k",
    "stop_sequences",
    "speed",
    "inference_geo",
    "service_tier",
}
_AT_LIST_PRICE = (None, "", "custom", "standard", "standard_only", "global")


class Unpriced(CodyError):
    """The request's worst case is unknown, so it does not leave."""

    code = "unpriced"


class Request:
    """A body for `POST /v1/messages`. Raises Unpriced unless its cost has a bound."""

    def __init__(self, body: bytes, earlier: Measured | None = None) -> None:
        try:
            fields = json.loads(body)
            self.model: str = fields["model"].strip()
            self.max_tokens = max(1, int(fields["max_tokens"]))
            self.measured = measure(fields, earlier)
            self._thinking_budget = int((fields.get("thinking") or {}).get("budget_tokens") or 0)
            feature = next(_unpriced_features(fields), None)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
            raise Unpriced(msg("meter.unknown_shape")) from None
        if feature:
            raise Unpriced(msg("meter.unpriced_feature", feature=feature))
        self._body = body

    @property
    def shortest_reply(self) -> int:
        """The lowest `max_tokens` that is valid, and leaves room for an answer."""
        return USEFUL_REPLY + (LEAST_THINKING if self._thinking_budget else 0)

    def body(self, max_tokens: int) -> bytes:
        """The bytes to send, which are the worker's own unless the reply must be shorter."""
        if max_tokens >= self.max_tokens:
            return self._body
        fields = json.loads(self._body) | {"max_tokens": max_tokens}
        if self._thinking_budget:
            budget = min(self._thinking_budget, max_tokens - USEFUL_REPLY)
            fields["thinking"]["budget_tokens"] = budget
        return json.dumps(fields, separators=(",", ":")).encode()


def _unpriced_features(fields: dict[str, Any]) -> Iterator[str]:
    """What runs at the API, or makes its service dearer."""
    yield from (name for name in fields if name not in _BOUNDED and fields[name])
    choices = [tool.get("type") for tool in fields.get("tools") or []]
    choices += [fields.get("speed"), fields.get("inference_geo"), fields.get("service_tier")]
    yield from (str(choice) for choice in choices if choice not in _AT_LIST_PRICE)
    for edit in (fields.get("context_management") or {}).get("edits") or []:
        if not edit["type"].startswith("clear_"):
            yield edit["type"]
