"""A real headless Chromium that can reach only loopback, driven through its debugging port."""

import base64
import contextlib
import itertools
import json
import os
import shutil
from subprocess import DEVNULL

import httpx
from websockets.sync.client import connect

from cody.confine.tree import process_tree
from tests.support import require, until

FLAGS = (
    *("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--hide-scrollbars",
    *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-port=0"),
)
_CLIENT = httpx.Client(timeout=60, trust_env=False)


class Tab:
    def __init__(self, socket):
        self.socket, self.events, self._numbers = socket, [], itertools.count(1)

    def call(self, method, **params):
        number = next(self._numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(60))).get("id") != number:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def load(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        until(lambda: self.evaluate("1") and self.happened("Page.loadEventFired"))

    def happened(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def text(self, selector):
        """As a reader sees it, on one line."""
        shown = self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText ?? ''")
        return " ".join(shown.split())

    def count(self, selector):
        return self.evaluate(f"document.querySelectorAll({json.dumps(selector)}).length")

    def value(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).value")

    def wait_for(self, selector):
        until(lambda: self.count(selector), 30)

    def box(self, selector):
        """Where it is on the screen, once scrolled to."""
        self.wait_for(selector)
        found = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{found}.scrollIntoView({{block: 'center'}})")
        return self.evaluate(f"{found}.getBoundingClientRect().toJSON()")

    def click(self, selector, x=None, count=1):
        """With the mouse: in the middle, or `x` pixels from the left."""
        # A form that is at work ignores a click, and its answer can move what is clicked.
        until(lambda: not self.count("[aria-busy]"), 30)
        box = self.box(selector)
        self.click_at(box["x"] + (x or box["width"] / 2), box["y"] + box["height"] / 2, count)

    def click_at(self, x, y, count):
        for kind in ("mousePressed", "mouseReleased"):
            self.call(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=count, x=x, y=y
            )

    def press(self, *keys):
        for key in keys:
            code = f"Key{key.upper()}" if len(key) == 1 else key
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, code=code, text=text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, code=code)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def show_as(self, width, scheme="light", height=800):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        preference = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[preference])

    def screenshot(self, down_to=None):
        """Of the window, or of the page down to the end of an element."""
        if not down_to:
            return base64.b64decode(self.call("Page.captureScreenshot")["data"])
        width = self.evaluate("innerWidth")
        height = self.evaluate(
            f"document.querySelector('{down_to}').getBoundingClientRect().bottom"
        )
        clip = {"x": 0, "y": 0, "width": width, "height": int(height) + 11, "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        return base64.b64decode(shot["data"])


class Chromium:
    def __init__(self, port):
        self.port = port
        self._tabs = contextlib.ExitStack()

    def open(self, url):
        target = self._http("PUT", "new").json()
        socket = connect(target["webSocketDebuggerUrl"], proxy=None, max_size=None)
        tab = Tab(self._tabs.enter_context(socket))
        self._tabs.callback(self._close, target["id"])
        for domain in ("Page", "Network", "Log", "Runtime"):
            tab.call(f"{domain}.enable")
        tab.load(url)
        return tab

    def close_tabs(self):
        self._tabs.close()

    def _close(self, target):
        self._http("GET", f"close/{target}")
        until(lambda: target not in self._http("GET", "list").text)

    def _http(self, method, path):
        return _CLIENT.request(method, f"http://127.0.0.1:{self.port}/json/{path}")


@contextlib.contextmanager
def started_chromium(folder):
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    require(program, "chromium is not installed")
    command = [program, *FLAGS, f"--user-data-dir={folder}", "about:blank"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
    announced, name = folder / "DevToolsActivePort", f"chromium-{os.getpid()}"
    with process_tree(command, name=name, cwd=folder, env=env, stdout=DEVNULL):
        browser = Chromium(until(lambda: announced.exists() and announced.read_text().split())[0])
        try:
            yield browser
        finally:
            browser.close_tabs()
