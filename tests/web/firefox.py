"""A real headless Firefox that can reach only loopback, driven through WebDriver BiDi."""

import contextlib
import itertools
import json
import os
import shutil
from subprocess import DEVNULL

from websockets.sync.client import connect

from cody.confine.tree import process_tree
from tests.app.report.chromium import Tab
from tests.support import require, until

_KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "ArrowDown": "\ue015"}
# All but loopback goes to a proxy that is not there, so no name is even looked up.
_PREFERENCES = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 9,
    "network.proxy.socks5_remote_dns": True,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "focusmanager.testmode": True,
}


class FirefoxTab(Tab):
    """The part of `Tab` that reads, clicks and types. It is its own browser, with one tab."""

    def __init__(self, socket):
        self.socket, self.events, self._numbers = socket, [], itertools.count(1)
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self.load(url)
        return self

    def evaluate(self, expression):
        script = f"JSON.stringify(({expression}) ?? null)"
        target = {"context": self.context}
        reply = self.call("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def load(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def show_as(self, width, height=800):
        size = {"width": width, "height": height}
        self.call("browsingContext.setViewport", context=self.context, viewport=size)

    def click_at(self, x, y, count):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [move, *presses])

    def press(self, *keys):
        values = [_KEYS.get(key, key) for key in keys]
        strokes = [{"type": kind, "value": it} for it in values for kind in ("keyDown", "keyUp")]
        self._perform("key", strokes)

    def type(self, text):
        self.press(*text)

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.context, actions=[source])


@contextlib.contextmanager
def started_firefox(folder):
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    require(program, "firefox is not installed")
    lines = (f'user_pref("{name}", {json.dumps(it)});\n' for name, it in _PREFERENCES.items())
    (folder / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", str(folder), "--remote-debugging-port=0"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
    announced, name = folder / "WebDriverBiDiServer.json", f"firefox-{os.getpid()}"
    with process_tree(command, name=name, cwd=folder, env=env, stdout=DEVNULL):
        port = json.loads(until(lambda: announced.exists() and announced.read_text()))["ws_port"]
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
            yield FirefoxTab(socket)
