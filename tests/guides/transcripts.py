"""Plays the `console` blocks of a guide against the program.

A block after `<!-- file: PATH -->` is written into the project. Ids and paths are made steady.
"""

import os
import re
import shlex

from tests.support import write_files

IDS = ["3f2a9c81", "b7e41c09", "5d08aa6e", "c91b3e57", "e24f70d3", "8a6c15fb"]
BLOCK = re.compile(r"(?ms)^(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)^```$")
VARYING = {
    r"127\.0\.0\.1:\d+/\w+": "db.example:5432/cody",
    r"(?m) +$": "",
}


class Terminal:
    def __init__(self, user, repo, variables):
        self.user, self.repo, self.variables = user, repo, variables
        self.shown = {}  # each run's id, and the one that stands for it

    def play(self, page):
        """The page, with what the program prints now."""
        return BLOCK.sub(self._block, page)

    def _block(self, found):
        path, kind, text = found.groups()
        if path:
            write_files(self.repo, {path: text})
        if kind != "console":
            return found[0]
        commands = re.findall(r"(?m)^\$ (.*)", text)
        return "".join(["```console\n", *(f"$ {it}\n{self._output(it)}" for it in commands), "```"])

    def _output(self, command):
        for real, shown in self.shown.items():
            command = command.replace(shown, real)
        program, *words = (self.variables.get(it, it) for it in shlex.split(command))
        options = {"cwd": self.repo, "expect": None}
        if program == "cody":
            finished = self.user.cody(*words, **options)
        else:
            finished = self.user.run(program, *words, **options)
        assert finished.returncode != 70, finished.stderr
        return self._steady(finished.stdout or finished.stderr)

    def _steady(self, text):
        runs = self.user.state / "runs"
        for name in re.findall(r"\b[0-9a-f]{8}\b", text):
            if name not in self.shown and ((runs / name).exists() or self._is_queued(name)):
                self.shown[name] = IDS[len(self.shown)]
        places = {self.repo: "~/shop", self.user.state: "~/.local/state/cody"}
        for real, shown in (self.shown | places).items():
            text = text.replace(os.fspath(real), shown)
        for pattern, steady in VARYING.items():
            text = re.sub(pattern, steady, text)
        return text

    def _is_queued(self, name):
        return self.user.cody("show", name, expect=None).returncode != 2
