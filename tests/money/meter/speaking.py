"""Speaking to the meter as `claude` does."""

import httpx

from tests.support import until

HELLO = {
    "model": "claude-sonnet-5-6",
    "max_tokens": 32_000,
    "messages": [{"role": "user", "content": "안녕"}],
}


def spent(meter):
    """A reply's charge is written while the reply is on its way."""
    until(lambda: not meter.spender.ledger.rows.open_reservations())
    with meter._lock:  # and its warnings just after that
        return meter.spender.spent


def post(meter, path="/v1/messages", token=None, **fields):
    headers = {"x-api-key": token or meter.token, "anthropic-beta": "a,b"}
    headers["authorization"] = "Bearer " + headers["x-api-key"]
    return httpx.post(
        meter.url + path, headers=headers, json=HELLO | fields, trust_env=False, verify=False
    )
