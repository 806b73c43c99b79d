"""The loopback meter: the only way from a worker to the API, and the only holder of the key."""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cody.base.config.live import LiveConfig
from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.route import RouteClosed, host_entrypoint, is_covered
from cody.base.messages import msg
from cody.money.credit.pricing import Quote
from cody.money.credit.spending import BudgetSpent, Permit, Spender
from cody.money.meter.input_bound import InputBound, Measured
from cody.money.meter.relay import Client, LoopbackServer
from cody.money.meter.replies import (
    BUSY_ERRORS,
    BUSY_STATUSES,
    Block,
    Reply,
    bill_for,
    block_for,
    is_regional,
    unknown_fields,
)
from cody.money.meter.requests import Request

if TYPE_CHECKING:
    import httpx

    from cody.money.meter.upstream import Upstream


class NotCovered(CodyError):
    """The API refused the credit for this host, which says nothing about the balance."""

    code = "not_covered"


@dataclass
class _Exchange:
    """A request whose worst case is reserved, and what has come of its reply."""

    request: Request
    permit: Permit
    reply: Reply
    is_open: bool = True


class Meter:
    """Reserves, relays and charges a worker's requests while its `with` block lasts."""

    def __init__(
        self,
        spender: Spender,
        live: LiveConfig,
        memory: Path,
        gate: Callable[[], None] = lambda: None,
    ) -> None:
        """`gate` is asked before each request, and raises CodyError to refuse it."""
        self.spender = spender
        self._live = live
        self.token = "cody-" + secrets.token_hex(24)
        self._gate = gate
        self.refusal: CodyError | None = None  # why it last turned the worker away
        self._reply_ids: set[str | None] = set()
        self.rate_limited = 0  # replies that told of a rate limit or an overload
        self.least_needed = 0  # what had to be left of the hold for the last request to leave
        self.warnings: list[str] = []
        self.last_activity = time.monotonic()
        self._base_url = live.config.settings.api.base_url
        self._bound = InputBound(memory)
        self._last_measured: Measured | None = None
        self._regional: dict[tuple[str | None, str], bool] = {}  # by key and model, once shown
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

    def has_relayed(self, reply_id: str) -> bool:
        """Whether that reply came this way. One whose id was unreadable may have been any."""
        return not self._reply_ids.isdisjoint((reply_id, None))

    def _connect(self) -> Upstream:
        from cody.money.meter.upstream import Upstream

        with self._lock:
            self._upstream = self._upstream or Upstream(self._base_url)
            return self._upstream

    def _serve(self, client: Client) -> None:
        from cody.money.meter.upstream import Cut, NeverSent

        try:
            upstream = self._connect()
            with self._reserved(client.body) as exchange:
                headers = {**client.headers, "x-api-key": self._live.key or ""}
                body = exchange.request.body(exchange.permit.max_tokens)
                try:
                    with upstream.post(client.path, headers, body) as response:
                        relay = self._relay_reply if response.is_success else self._relay_error
                        relay(exchange, response, client)
                except NeverSent:
                    self._close(exchange, free=True)
                    raise
        except (NeverSent, Cut) as error:
            client.fail(502, str(error))
        except CodyError as refusal:
            # 402 is the one status that Claude Code does not retry.
            self.refusal = refusal
            client.fail(402, str(refusal))

    @contextlib.contextmanager
    def _reserved(self, body: bytes) -> Iterator[_Exchange]:
        """Reserve the request, and charge it at the latest when the block ends."""
        self._gate()
        request = Request(body, self._last_measured)
        self._last_measured = request.measured
        with self._lock:
            permit = self._reserve(self._quote(request))
            self.least_needed = permit.quote.least
            if self._live.problem:
                self._warn(msg("meter.last_good_config", problem=self._live.problem))
        exchange = _Exchange(request, permit, Reply(streamed=False))
        try:
            yield exchange
        finally:
            self._close(exchange)

    def _quote(self, request: Request) -> Quote:
        config = self._live.config
        model = config.priced_model(request.model)
        return Quote(
            model,
            config.settings.prices[model],
            self._bound.tokens(model, request.measured),
            request.max_tokens,
            long_cache=request.measured.long_cache,
            # A workspace's default region applies without a sign in the request.
            regional=self._regional.get((self._live.key, model), True),
            shortest_reply=request.shortest_reply,
        )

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
        raise CodyError(msg("meter.ended"))

    def _relay_error(self, exchange: _Exchange, response: httpx.Response, client: Client) -> None:
        self._close(exchange, free=True)
        body = response.read()
        if block := block_for(response.status_code, body, clock.now()):
            raise self._closed_route(block)
        with self._lock:
            self.rate_limited += response.status_code in BUSY_STATUSES
        key = (self._live.key or self.token).encode()
        client.send(response.status_code, response.headers, body.replace(key, b"[masked]"))

    def _closed_route(self, block: Block) -> CodyError:
        if block.cause == "empty" and not is_covered("plan", host_entrypoint()):
            return NotCovered(msg("meter.not_covered", advice=msg("route.host")))
        return RouteClosed(self.spender.block(*block))

    def _relay_reply(self, exchange: _Exchange, response: httpx.Response, client: Client) -> None:
        streamed = "event-stream" in response.headers.get("content-type", "")
        reply = exchange.reply = Reply(streamed=streamed)
        pieces, last = response.iter_bytes() if streamed else iter([response.read()]), b""
        client.begin(response.status_code, response.headers)
        for piece in pieces:
            self.last_activity = time.monotonic()
            reply.feed(piece)
            if reply.id or reply.ended:
                self._reply_ids.add(reply.id)  # before the worker can tell of it
            if reply.ended:
                last = piece
                break
            client.write(piece)
        # The worker goes on while the charge is written, and its next request waits for that.
        with self._lock:
            client.end(last)
            self._close(exchange)
        for _ in pieces:  # to its end, so that the connection can be used again
            pass

    def _close(self, exchange: _Exchange, *, free: bool = False) -> None:
        """Charge the request, once. A charge that cannot be written is made at settlement."""
        with self._lock:
            if not exchange.is_open:
                return
            exchange.is_open = False
            self._under_way -= 1
            self._lock.notify_all()
            self.rate_limited += exchange.reply.error in BUSY_ERRORS
            prices = self._live.config.settings.prices
            if not free and (bill := bill_for(exchange.reply, exchange.permit, prices)):
                self.spender.pay(exchange.permit, bill)
                self._learn(exchange, bill.usage.context)
            else:
                self.spender.release(exchange.permit)

    def _learn(self, exchange: _Exchange, input_tokens: int) -> None:
        """Keep what a reply showed about the cost of the next request."""
        model, reported = exchange.permit.quote.model, exchange.reply.usage
        if input_tokens:
            self._bound.learn(model, exchange.request.measured, input_tokens)
            self._regional[self._live.key, model] = is_regional(reported)
        for field in unknown_fields(reported):
            self._warn(msg("meter.unknown_usage", field=field))

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
