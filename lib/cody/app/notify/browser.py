"""Reading a Billing tab that is already open, through Chrome's debugging port on loopback.

The tab gets one command, which returns its visible text. Nothing is navigated or clicked.
"""

from __future__ import annotations

import json
import time
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from cody.app.notify.billing_page import TEXT_LIMIT
from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.files import size_label
from cody.base.core.paths import relocated_folders
from cody.base.messages import msg

PATIENCE = 10
CONSOLE_HOSTS = ("platform.claude.com", "console.anthropic.com")
_READ = f"[performance.timeOrigin, location.href, document.body.innerText.slice(0, {TEXT_LIMIT})]"


class Page(NamedTuple):
    loaded_at: float
    text: str


def billing_page(port: int) -> Page:
    """Of several such tabs, the one that was loaded last."""
    tabs = _billing_tabs(port)
    if not tabs:
        raise CodyError(msg("billing.no_tab", port=port, host=CONSOLE_HOSTS[0]))
    pages = [page for tab in tabs if (page := _read(port, tab))]
    if not pages:
        raise CodyError(msg("billing.silent_tab"))
    page = max(pages)
    if len(page.text) >= TEXT_LIMIT:
        raise CodyError(msg("billing.long_tab", limit=size_label(TEXT_LIMIT)))
    return page


def is_billing(url: str) -> bool:
    """A local page counts only beside a relocated state, so it can never move a real ledger."""
    parts = urlsplit(url)
    is_console = parts.scheme == "https" and parts.hostname in CONSOLE_HOSTS
    is_rehearsal = relocated_folders() is not None and parts.hostname in ("127.0.0.1", "localhost")
    return (is_console or is_rehearsal) and "/billing" in parts.path


def _billing_tabs(port: int) -> list[str]:
    try:
        tabs = httpx.get(f"http://127.0.0.1:{port}/json/list", timeout=PATIENCE, trust_env=False)
        return [t["id"] for t in tabs.json() if t["type"] == "page" and is_billing(t["url"])]
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        raise CodyError(msg("billing.no_chrome", port=port)) from None


def _read(port: int, tab: str) -> Page | None:
    """None if the tab sleeps, or has closed or moved on since it was listed."""
    address = f"ws://127.0.0.1:{port}/devtools/page/{quote(tab, safe='')}"
    parameters = {"expression": _READ, "returnByValue": True}
    try:
        with connect(address, proxy=None, open_timeout=PATIENCE, max_size=8 * TEXT_LIMIT) as socket:
            socket.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": parameters}))
            loaded_ms, url, text = json.loads(socket.recv(PATIENCE))["result"]["result"]["value"]
    except (OSError, WebSocketException, ValueError, LookupError):
        return None
    shift = round(clock.now() - time.time())
    return Page(loaded_ms / 1000 + shift, text) if is_billing(url) else None
