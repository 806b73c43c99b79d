"""An upper bound on a request's input tokens, known before the request leaves.

A token is at least one byte, so bytes bound tokens. That alone would set aside four times too
much in a long conversation. The bound is therefore the last request's exact count, plus the bytes
of every block that the last request did not have.
"""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

from cody.base.core.files import MB, write_atomically

MOST_PAGES = 600  # the API refuses more
_UNPACKED_LIMIT = 32 * MB
_PAGE = re.compile(rb"/Type\s*/Page\b")
_COUNT = re.compile(rb"/Count\s+(\d{1,9})")
FRAMING = 1_000  # what the API adds by itself, such as its instructions for using tools
IMAGE = 5_000  # an image is billed by its pixels, which the API scales down to below this
PAGE = 2 * IMAGE  # a page of a PDF is billed as an image and as text
CONTEXT_WINDOW = 1_000_000
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class _Block(NamedTuple):
    content: dict[str, Any]
    digest: str
    weight: int  # the most tokens that it can be
    long_cache: bool


class Measured:
    """A request's blocks, and how often each digest occurs among them."""

    def __init__(self, in_order: list[_Block]) -> None:
        self.in_order = in_order
        self.blocks = Counter(block.digest for block in in_order)
        self.long_cache = any(block.long_cache for block in in_order)
        self.weight = FRAMING + sum(block.weight for block in in_order)

    def weight_beyond(self, known: Mapping[str, int]) -> int:
        """The weight of the blocks that a request with the `known` digests did not have."""
        weights = {block.digest: block.weight for block in self.in_order}
        return FRAMING + sum(
            weights[digest] * max(0, times - known.get(digest, 0))
            for digest, times in self.blocks.items() - known.items()
        )


def measure(request: dict[str, Any], earlier: Measured | None = None) -> Measured:
    """Weigh a request's blocks. Those that are as in the `earlier` request are taken from it."""
    before = chain(earlier.in_order if earlier else (), repeat(None))
    return Measured(
        [
            known if known and known.content == content else _weighed(content)
            for content, known in zip(_blocks(request), before, strict=False)
        ]
    )


def _weighed(content: dict[str, Any]) -> _Block:
    # The cache markers move from one request to the next, and are no input.
    bare = {key: value for key, value in content.items() if key != "cache_control"}
    data = _as_json(bare).encode(errors="surrogatepass")
    digest = hashlib.sha256(data).hexdigest()[:24]
    long_cache = (content.get("cache_control") or {}).get("ttl") == "1h"
    return _Block(content, digest, len(data) + _media_excess(bare), long_cache)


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
        bound = request.weight
        if model in self._last:
            counted, weight, blocks = self._last[model]
            carried = counted + request.weight_beyond(blocks)
            # Should the API have counted more than the bytes, expect that excess again.
            bound = min(carried, bound + max(0, counted - weight))
        return min(bound, CONTEXT_WINDOW)

    def learn(self, model: str, request: Measured, counted: int) -> None:
        self._last[model] = (counted, request.weight, request.blocks)

    def save(self) -> None:
        with contextlib.suppress(OSError):
            write_atomically(self._memory, json.dumps(self._last).encode())


def most_pages(encoded: str) -> int:
    """The larger of the page objects and the declared count, or the API's limit if in doubt."""
    try:
        objects = _with_packed_objects(base64.b64decode(encoded))
    except (ValueError, zlib.error):
        return MOST_PAGES
    found, declared = len(_PAGE.findall(objects)), _COUNT.findall(objects)
    if not (found and declared):
        return MOST_PAGES
    return min(max(found, *map(int, declared)), MOST_PAGES)


def _with_packed_objects(pdf: bytes) -> bytes:
    """The file and the contents of its object streams, where newer PDFs keep their pages."""
    unpacked = bytearray()
    for part in pdf.split(b"/ObjStm")[1:]:
        stream = zlib.decompressobj()
        packed = part.partition(b"stream")[2].lstrip(b"\r\n")
        unpacked += stream.decompress(packed, _UNPACKED_LIMIT)
        if not stream.eof or len(unpacked) > _UNPACKED_LIMIT:
            raise ValueError("an object stream is cut short or too large")
    return pdf + unpacked
