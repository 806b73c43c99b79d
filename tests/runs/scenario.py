"""A user at work: a small repository, and a scripted model that takes its turns from a queue."""

import collections
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import psutil

from cody.base.config.user import load_config
from cody.base.store import audit
from cody.runs.services import Services
from cody.testing import sample
from cody.testing.api import Turn
from tests.support import done, pinned_claude, tool_results, until

TESTS = "python -m unittest -q"
MENDED = sample.FILES["cart.py"].replace("- discount_percent", "* (100 - discount_percent) / 100")
# Dollars for a million tokens, from the price list: input, output, 5 m, 1 h, read.
PRICES = {
    "claude-sonnet-5-6": ("2", "10", "2.5", "4", "0.10"),
    "claude-opus-5-6": ("4", "20", "5", "8", "0.20"),
    "claude-haiku-5-5": ("0.10", "0.50", "0.125", "0.20", "0.01"),
}
WHICH = {"question": "Which rounding?", "options": ["up", "down"], "recommended": "down"}


def billed(api):
    """In nano-dollars, worked out without cody."""
    total = 0
    for bill in api.billed:
        usage, written = bill.usage, bill.usage["cache_creation"]
        tokens = (
            *(usage["input_tokens"], usage["output_tokens"]),
            *(written["ephemeral_5m_input_tokens"], written["ephemeral_1h_input_tokens"]),
            usage["cache_read_input_tokens"],
        )
        total += sum(n * Decimal(p) * 1000 for n, p in zip(tokens, PRICES[bill.model], strict=True))
    return int(total)


def tool(name, **arguments):
    return Turn(tools=[(name, arguments)])


def write(path, content):
    return tool("Write", file_path=path, content=content)


def edit(path, old, new):
    """Claude Code edits only what it has read."""
    change = {"file_path": path, "old_string": old, "new_string": new}
    return Turn(tools=[("Read", {"file_path": path}), ("Edit", change)])


MEND = edit("cart.py", "- discount_percent", "* (100 - discount_percent) / 100")
HANG = Turn(text="Thinking", delay=120)


def text_of(request):
    return json.dumps(request.body, ensure_ascii=False)


def processes_in(folder):
    found = []
    for process in psutil.process_iter(["cwd", "status", "name"]):
        cwd, status = process.info["cwd"], process.info["status"]
        if cwd and Path(cwd).is_relative_to(folder) and status != psutil.STATUS_ZOMBIE:
            found.append(process)
    return found


class Scenario:
    def __init__(self, user, serve):
        pinned_claude()
        self.user = user
        self.turns = collections.deque()
        self.api = serve(self._next_turn)
        self.repo = user.repo(sample.FILES)
        self.started = []
        self.configure()

    def _next_turn(self, body):
        if not self.turns:
            return Turn.error(400, "invalid_request_error", "The script has no more turns.")
        turn = self.turns.popleft()
        return turn(body) if callable(turn) else turn

    def configure(self, more="", credit="grant_usd = 200"):
        self.user.configure(self.api.url, credit, more)

    def script(self, *turns):
        self.turns.extend(turns)

    def cody(self, *words, **options):
        return self.user.cody(*words, **{"cwd": self.repo, **options})

    def json(self, *words, **options):
        return self.user.json(*words, **{"cwd": self.repo, **options})

    def run(self, *turns, flags=(), **options):
        self.script(*turns)
        return self.json("run", sample.TASK, *flags, **options)

    def mended(self, *flags, **options):
        return self.run(MEND, done("Mended."), flags=("--test", TESTS, *flags), **options)

    def start(self, *words):
        """A `cody` in the background."""
        command = [sys.executable, "-I", "-m", "cody", *words, "--json"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        self.started.append(subprocess.Popen(command, cwd=self.repo, env=self.user.env, **streams))
        return self.started[-1]

    def await_script(self):
        """Until the last scripted turn has been asked for."""
        until(lambda: not self.turns, 60)

    def results(self):
        return tool_results(self.api.requests[-1].body)

    def rules(self, run="last", *flags):
        checked = self.json("check", run, *flags, expect=None)
        assert checked["ok"] == (not checked["findings"])
        return [finding["rule"] for finding in checked["findings"]]

    def spent(self):
        """By the ledger, which must verify and hold nothing."""
        with Services(load_config(self.user.folders)) as services:
            ledger = services.ledger
            assert not audit.inconsistencies(ledger.database)
            standing = ledger.standing()
        assert standing["held"] == 0
        return standing["grant"] - standing["balance"]

    def leftovers(self):
        return processes_in(self.user.state)

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()
        for process in self.leftovers():
            process.kill()


def ending(process):
    """The exit code and the JSON of a `cody` that was started in the background."""
    output, _ = process.communicate(timeout=200)
    return process.returncode, json.loads(output)
