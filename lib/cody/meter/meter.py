"""The loopback meter: the only way from a worker to the API, and the only holder of the key."""

from __future__ import annotations

import contextlib
import json
import secrets
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cody.config.live import LiveConfig
from cody.core.errors import CodyError
from cody.core.route import HOST_ADVICE, RouteClosed, host_entrypoint, is_covered
from cody.credit.pricing import Quote
from cody.credit.spending import BudgetSpent, Permit, Spender
from cody.meter.input_bound import InputBound, Measured, measure
from cody.meter.relay import Client, LoopbackServer
from cody.meter.replies import UsageReader, blocking_cause
from cody.store.ledger_rows import Usage

if TYPE_CHECKING:
    import httpx

    from cody.meter.upstream import Upstream


class NotCovered(CodyError):
    """The API refused the credit for this host, which says nothing about the balance."""


@dataclass
class _Admitted:
    permit: Permit
    measured: Measured
    body: bytes
    is_open: bool = True


class Meter:
    """Serves while its `with` block lasts. `refusal` says why it last turned the worker away."""

    def __init__(self, spender: Spender, live: LiveConfig, memory: Path) -> None:
        self.spender = spender
        self._live = live
        self.token = "cody-" + secrets.token_hex(24)
        self.refusal: CodyError | None = None
        self.last_activity = time.monotonic()
        self._base_url = live.config.settings.api.base_url
        self._bound = InputBound(memory)
        self._lock = threading.Condition()
        self._under_way = 0
        self._closed = False
        self._upstream: Upstream | None = None
        self._server = LoopbackServer(self.token, self._serve)
        self.url = self._server.url

    def __enter__(self) -> Meter:
        self._server.start()
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._closed = True
            if self._upstream:
                self._upstream.close()
            self._lock.wait_for(lambda: not self._under_way, timeout=2)
            self._bound.save()
        self._server.stop()

    def warm_up(self) -> None:
        """Load the HTTP client while `claude` starts. A fault shows at the first request."""
        with contextlib.suppress(CodyError):
            self._connect()

    def _connect(self) -> Upstream:
        from cody.meter.upstream import Upstream

        with self._lock:
            self._upstream = self._upstream or Upstream(self._base_url)
            return self._upstream

    def _serve(self, client: Client) -> None:
        from cody.meter.upstream import Cut, NeverSent

        try:
            upstream = self._connect()
            with self._admitted(client.body) as request:
                headers = {**client.headers, "x-api-key": self._live.key or ""}
                try:
                    with upstream.post(client.path, headers, request.body) as response:
                        self._relay(request, response, client)
                except NeverSent:
                    self._close(request, free=True)
                    raise
        except (NeverSent, Cut) as error:
            client.fail(502, str(error))
        except CodyError as refusal:
            # 402 is the one status that Claude Code does not retry.
            self.refusal = refusal
            client.fail(402, str(refusal))

    @contextlib.contextmanager
    def _admitted(self, body: bytes) -> Iterator[_Admitted]:
        try:
            request = json.loads(body)
            model, measured, wanted = request["model"], measure(request), int(request["max_tokens"])
            _refuse_unpriced_features(request)
            priced = self._live.config.priced_model(model)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise CodyError("cody cannot put a price on a request of this shape.") from None
        price = self._live.config.settings.prices[priced]
        with self._lock:
            bound = self._bound.tokens(priced, measured)
            permit = self._reserve(Quote(priced, price, bound, max(1, wanted), measured.long_cache))
        admitted = _Admitted(permit, measured, body)
        try:
            if permit.max_tokens < wanted:
                admitted.body = _shortened(request, permit.max_tokens)
            yield admitted
        finally:
            self._close(admitted)

    def _reserve(self, quote: Quote) -> Permit:
        """Reserve the worst case, waiting for room if need be. The caller holds the lock."""
        while not self._closed:
            try:
                permit = self.spender.reserve(quote)
            except (BudgetSpent, RouteClosed):
                if not self._under_way:
                    raise
                self._lock.wait()
            else:
                self._under_way += 1
                self.refusal = None
                return permit
        raise CodyError("The run has ended.")

    def _close(self, request: _Admitted, usage: Usage | None = None, *, free: bool = False) -> None:
        """If the ledger cannot be written, the reservation stays, and is charged at settlement."""
        with self._lock:
            if not request.is_open:
                return
            request.is_open = False
            self._under_way -= 1
            self._lock.notify_all()
            if free:
                self.spender.release(request.permit)
            else:
                self.spender.charge(request.permit, usage)
            if usage:
                self._bound.learn(request.permit.quote.model, request.measured, usage.context)

    def _relay(self, request: _Admitted, response: httpx.Response, client: Client) -> None:
        if not response.is_success:
            self._close(request, free=True)
            body = response.read()
            self._block_route(blocking_cause(response.status_code, body))
            key = (self._live.key or self.token).encode()
            client.send(response.status_code, response.headers, body.replace(key, b"[masked]"))
            return
        streamed = "event-stream" in response.headers.get("content-type", "")
        reader = UsageReader(streamed=streamed, long_cache=request.measured.long_cache)
        pieces, last = response.iter_bytes(), b""
        try:
            client.begin(response.status_code, response.headers)
            for piece in pieces:
                self.last_activity = time.monotonic()
                reader.feed(piece)
                if reader.ended:
                    last = piece
                    break
                client.write(piece)
            # The worker goes on while the charge is written, and its next request waits for that.
            with self._lock:
                client.end(last)
                self._close(request, reader.usage())
        except BaseException:
            self._close(request, reader.usage())
            raise
        for _ in pieces:  # to its end, so that the connection can be used again
            pass

    def _block_route(self, cause: str | None) -> None:
        if cause == "empty" and not is_covered("plan", host_entrypoint()):
            raise NotCovered(f"The API refused the credit: {HOST_ADVICE}.")
        if cause:
            self.spender.ledger.block(cause)
            raise RouteClosed(self.spender.ledger.route())


def _refuse_unpriced_features(request: dict[str, Any]) -> None:
    """Tools that run at the API, and its faster or regional service, cost more than tokens."""
    features = [tool.get("type") for tool in request.get("tools") or []]
    features += [request.get("speed"), request.get("inference_geo")]
    for feature in features:
        if feature not in (None, "", "custom", "standard", "global"):
            raise CodyError(f"cody has no price for {feature!r}, and refused the request.")


def _shortened(request: dict[str, Any], max_tokens: int) -> bytes:
    request["max_tokens"] = max_tokens
    thinking = request.get("thinking") or {}
    if thinking.get("budget_tokens", 0) >= max_tokens:
        thinking["budget_tokens"] = max_tokens - 1
    return json.dumps(request, separators=(",", ":")).encode()
