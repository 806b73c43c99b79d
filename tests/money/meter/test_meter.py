"""The meter, spoken to as `claude` speaks to it."""

import contextlib
import json
import os
import select
import shutil
import socket
import socketserver
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cody.money.meter.input_bound import InputBound, measure
from cody.testing.api import MockAPI, Turn
from tests.money.credit.account import nano
from tests.money.meter.speaking import HELLO, post, spent
from tests.runs.scenario import billed
from tests.support import KEY, NOWHERE, require


@pytest.mark.parametrize("stream", [True, False])
def test_a_reply_is_relayed_and_charged_to_the_nano_dollar(serve, metered, stream):
    usage = {"input_tokens": 7, "cache_read": 11, "cache_write_5m": 13, "cache_write_1h": 17}
    api = serve([Turn(text="반가워", output_tokens=19, **usage)])
    meter = metered(api.url)

    reply = post(meter, stream=stream)

    assert json.dumps("반가워") in reply.text
    assert spent(meter) == billed(api) == 14_000 + 1_100 + 32_500 + 68_000 + 190_000
    headers = api.requests[0].headers
    assert (headers["x-api-key"], headers["anthropic-beta"]) == (KEY, "a,b")
    assert meter.token not in str(headers)


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ({"token": "guess"}, 401),
        ({"token": KEY}, 401),
        ({"path": "/v1/messages/batches"}, 404),
        ({"model": "claude-unheard-of"}, 402),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, 402),
        ({"speed": "fast"}, 402),
        ({"messages": 7}, 402),
        ({"thread": {"id": "t"}}, 402),
        ({"mcp_servers": [{"type": "url", "name": "docs"}]}, 402),
        ({"fallbacks": [{"model": "claude-opus-4-8"}]}, 402),
        ({"context_management": {"edits": [{"type": "compact_20260112"}]}}, 402),
    ],
)
def test_what_it_cannot_price_or_trust_never_leaves(serve, metered, call, status):
    api = serve([Turn(text="x")])
    assert post(metered(api.url), **call).status_code == status
    assert not api.requests


def test_parallel_requests_count_against_each_other(serve, metered):
    dearest = Turn(text="x", output_tokens=10**6, usage={"inference_geo": "us"}, delay=0.1)
    api = serve(lambda body: dearest)
    meter = metered(api.url, budget=0.5)

    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(lambda _: post(meter, stream=True).status_code, range(8)))

    assert statuses == [200] * 2 + [402] * 6
    assert min(request.body["max_tokens"] for request in api.requests) < 32_000
    assert nano(0.48) < billed(api) * 11 // 10 == spent(meter) <= nano(0.5)


@pytest.mark.parametrize("stream", [True, False])
def test_a_cut_reply_costs_the_most_that_it_can_have(serve, metered, stream):
    api = serve([Turn(text="x", output_tokens=32_000, cut=True)])
    meter = metered(api.url)
    with contextlib.suppress(httpx.RemoteProtocolError):
        post(meter, stream=stream)
    assert spent(meter) >= billed(api) > nano(0.32)
    assert (spent(meter) == billed(api)) == stream  # only a stream has told its input


def test_an_error_reply_costs_nothing_and_never_echoes_the_key(serve, metered):
    meter = metered(serve([Turn.error(500, "api_error", f"Bad {KEY}")]).url)
    reply = post(meter)
    assert (reply.status_code, spent(meter)) == (500, 0)
    assert KEY not in reply.text


def test_a_connection_that_was_never_made_costs_nothing(metered):
    meter = metered(NOWHERE)
    assert (post(meter).status_code, spent(meter)) == (502, 0)


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        target = self.rfile.readline().split()[1].decode()
        while self.rfile.readline().strip():
            pass
        self.server.targets.append(target)
        with socket.create_connection(("127.0.0.1", int(target.rpartition(":")[2]))) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: far, far: self.connection}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def test_the_users_proxy_and_certificates_are_used(user, metered):
    require(shutil.which("openssl"), "openssl is missing")
    user.run(
        *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
        *("-nodes", "-keyout", "key.pem", "-out", "cert.pem", "-subj", "/CN=test"),
        *("-addext", "subjectAltName=IP:127.0.0.1"),
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(user.home / "cert.pem", user.home / "key.pem")
    api = MockAPI([Turn(text="secure")])
    api._server.socket = context.wrap_socket(api._server.socket, server_side=True)
    url = api.url.replace("http:", "https:")
    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel)
    proxy.targets, proxy.daemon_threads = [], True
    threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
    os.environ["HTTPS_PROXY"] = f"http://127.0.0.1:{proxy.server_address[1]}"

    with api, proxy:
        assert "CERTIFICATE_VERIFY_FAILED" in post(metered(url)).text
        os.environ["NODE_EXTRA_CA_CERTS"] = str(user.home / "cert.pem")
        assert "secure" in post(metered(url)).text
        proxy.shutdown()

    assert proxy.targets == [url.removeprefix("https://")] * 2


@given(st.lists(st.tuples(st.text(max_size=3_000), st.integers(1, 4)), min_size=1, max_size=6))
def test_the_bound_holds_for_any_tokenizer_whose_tokens_are_a_byte_or_more(tmp_path_factory, turns):
    bound = InputBound(tmp_path_factory.getbasetemp() / "no memory")
    messages, tokens, request = [], 0, None
    for text, bytes_a_token in turns:
        messages.append({"role": "user", "content": text * 50})
        tokens += len(text.encode()) * 50 // bytes_a_token
        request = measure(HELLO | {"messages": messages}, request)
        assert request.in_order == measure(HELLO | {"messages": messages}).in_order
        assert bound.tokens("model", request) >= tokens
        bound.learn("model", request, tokens)
    assert bound.tokens("model", request) <= tokens + 1_000
