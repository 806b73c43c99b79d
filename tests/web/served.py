"""A real `cody ui`, and what a reader does on its page."""

import contextlib
import json
import re
import signal
import subprocess

import httpx

from tests.confine.programs import WINDOWS
from tests.support import CODY, until


class Served:
    def __init__(self, url):
        self.url = url
        self.origin = url.partition("/?token=")[0]
        self._credential, self._tab = None, None

    @property
    def token(self):
        """The credential: the browser's, if one has used the address, or else this client's own."""
        if self._tab and not self._credential:
            self._credential = self._tab.evaluate("localStorage.credential")
        if not self._credential:
            page = httpx.get(self.url, trust_env=False, timeout=60).text
            self._credential = re.search(r'"credential" content="(\w+)"', page)[1]
        return self._credential

    def request(self, method, path, *, token=None, **options):
        bearer = f"Bearer {self.token if token is None else token}".strip().encode()
        options["headers"] = {"authorization": bearer, **options.get("headers", {})}
        url = f"{self.origin}{path}"
        return httpx.request(method, url, trust_env=False, timeout=60, **options)

    def act(self, verb, *runs, **more):
        seen = [
            {"id": it.run_id, "patch": it.patch_hash or "", "leg": it.record.progress.leg}
            for it in runs
        ]
        return self.request("POST", "/actions", json={"verb": verb, "runs": seen, **more})

    def open(self, chromium, place="", width=1280):
        tab = chromium.open("about:blank")
        tab.show_as(width)
        tab.load(f"{self.origin + '/' if self._tab else self.url}#{place}")
        self._tab = tab
        tab.wait_for("#list > *")
        if place:
            tab.wait_for("article .head > *")
        return tab


@contextlib.contextmanager
def served(user, folder):
    command = [*CODY, "ui", "--no-open", "--json"]
    with subprocess.Popen(command, cwd=folder, env=user.env, stdout=subprocess.PIPE) as process:
        try:
            yield Served(json.loads(process.stdout.readline())["url"])
        finally:
            # As a user ends it, so that its coverage is saved.
            process.send_signal(signal.SIGTERM if WINDOWS else signal.SIGINT)


def shows(tab, selector, text):
    """Wait until the page has the text there."""
    tab.wait_for(selector)
    try:
        return until(lambda: text in tab.text(selector), 30)
    except AssertionError:
        raise AssertionError(f"{selector} has {tab.text(selector)!r}") from None
