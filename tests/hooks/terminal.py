"""A real interactive `claude` in a tmux of its own, and a person at its keyboard."""

import json
import shutil
import tempfile
import time
from pathlib import Path

from tests.support import SESSION_KEY, pinned_claude, require


class Tmux:
    def __init__(self, user, project, command, env, size=(110, 80)):
        require(shutil.which("tmux"), "tmux is missing")
        self.user = user
        self._folder = Path(tempfile.mkdtemp())  # the path of a socket must be short
        window = ("-x", size[0], "-y", size[1], "-c", project)
        self._tmux("new-session", "-d", *window, *command, env=env)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server", expect=None)
        shutil.rmtree(self._folder)

    def _tmux(self, *arguments, **options):
        socket = self._folder / "tmux"
        return self.user.run("tmux", "-u", "-S", socket, *arguments, **options).stdout

    def screen(self, *options):
        return self._tmux("capture-pane", "-p", "-S", "-", *options)

    def see(self, text, times=1, seconds=60):
        """Wait until the text is on the screen, wherever its lines break."""
        deadline = time.monotonic() + seconds
        while "".join((screen := self.screen()).split()).count("".join(text.split())) < times:
            assert time.monotonic() < deadline, f"{text!r} never appeared in:\n{screen}"
            time.sleep(0.1)
        return screen

    def press(self, key):
        time.sleep(0.4)  # a key that follows at once counts as part of a paste
        self._tmux("send-keys", key)

    def type(self, line):
        self._tmux("send-keys", "-l", line)
        self.see(line)
        self.press("Enter")


class Terminal(Tmux):
    def __init__(self, user, project, url, *arguments, env=None, size=(110, 80)):
        known = user.home / ".claude" / ".claude.json"
        known.parent.mkdir(exist_ok=True)
        welcomed = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [SESSION_KEY[-20:]]},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        known.write_text(json.dumps(welcomed))
        command = (pinned_claude(), "--permission-mode", "default", *arguments)
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": SESSION_KEY, **(env or {})}
        super().__init__(user, project, command, env, size)
