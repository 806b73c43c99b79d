"""An upper bound on a request's input tokens, known before the request leaves.

A token is at least one byte, so bytes bound tokens. That alone would set aside four times too
much in a long conversation. The bound is therefore the last request's exact count, plus the bytes
of every block that the last request did not have.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cody.core.files import write_atomically
from cody.meter.pdf import most_pages

FRAMING = 1_000  # what the API adds by itself, such as its instructions for using tools
IMAGE = 5_000  # an image is billed by its pixels, which the API scales down to below this
PAGE = 2 * IMAGE  # a page of a PDF is billed as an image and as text
CONTEXT_WINDOW = 1_000_000
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass(frozen=True)
class Measured:
    """A request's blocks: how often each digest occurs, and the most tokens that each can be."""

    blocks: Counter[str]
    weights: dict[str, int]
    long_cache: bool

    def weight(self, blocks: Counter[str]) -> int:
        return FRAMING + sum(self.weights[digest] * times for digest, times in blocks.items())


def measure(request: dict[str, Any]) -> Measured:
    blocks: Counter[str] = Counter()
    weights = {}
    long_cache = False
    for block in _blocks(request):
        # The cache markers move from one request to the next, and are no input.
        bare = {key: value for key, value in block.items() if key != "cache_control"}
        long_cache |= (block.get("cache_control") or {}).get("ttl") == "1h"
        data = _as_json(bare).encode(errors="surrogatepass")
        digest = hashlib.sha256(data).hexdigest()[:24]
        blocks[digest] += 1
        weights[digest] = len(data) + _media_excess(bare)
    return Measured(blocks, weights, long_cache)


def _blocks(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield {name: request.get(name) for name in ("model", "output_config", "cache_control")}
    messages = (message["content"] for message in request["messages"])
    for content in (request.get("tools") or [], request.get("system") or [], *messages):
        yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


def _media_excess(block: dict[str, Any]) -> int:
    """What an image or a PDF can cost, less the encoded bytes that were counted for it."""
    kind = block.get("type")
    source = block["source"] if kind in ("image", "document") else {}
    if source and source.get("type") not in ("text", "content"):
        data = source.get("data", "")
        return (IMAGE if kind == "image" else PAGE * most_pages(data)) - len(data)
    inner = block.get("content") or source.get("content")
    return sum(map(_media_excess, inner)) if isinstance(inner, list) else 0


class InputBound:
    """Remembers each model's last answered request, across the legs of a run."""

    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._last: dict[str, tuple[int, int, dict[str, int]]] = {}
        with contextlib.suppress(OSError, ValueError):
            self._last = json.loads(memory.read_bytes())

    def tokens(self, model: str, request: Measured) -> int:
        bound = request.weight(request.blocks)
        if model in self._last:
            counted, weight, blocks = self._last[model]
            carried = counted + request.weight(request.blocks - Counter(blocks))
            # Should the API have counted more than the bytes, expect that excess again.
            bound = min(carried, bound + max(0, counted - weight))
        return min(bound, CONTEXT_WINDOW)

    def learn(self, model: str, request: Measured, counted: int) -> None:
        self._last[model] = (counted, request.weight(request.blocks), request.blocks)

    def save(self) -> None:
        with contextlib.suppress(OSError):
            write_atomically(self._memory, json.dumps(self._last).encode())
