"""Notices protected files that changed with no verdict to explain it. It never blocks.

Files are compared by their stamps. A digest, which tells a touched file from a changed one, is
taken of small files only, so that no comparison takes longer because the files are large.
"""

from __future__ import annotations

import os

from cody.base.core import clock, fastjson
from cody.base.core.files import MB, stamp, write_atomically
from cody.base.core.findings import UNATTRIBUTED, Finding
from cody.base.core.globs import matches, walk
from cody.base.core.logs import append_line, last_lines
from cody.base.messages import msg
from cody.guards.cache import DAMAGED
from cody.guards.places import project_state, relative
from cody.guards.protected import POLICY_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from cody.base.core.paths import Folders
    from cody.guards.model import Policy

    Stamp = list[int] | None
    Seen = tuple[Stamp, str, float]  # a file's stamp, its digest, and when that was taken

ENTRY_LIMIT = 20_000
QUICK_LIMIT = 500  # the folders and files that a tool call checks; the end of a turn checks all
DIGEST_LIMIT = 1 * MB  # of one file
DIGEST_BUDGET = 16 * MB  # of all the files in one comparison


def audit(folders: Folders, policy: Policy, *, thorough: bool) -> list[Finding]:
    """Log, and return, the unexplained changes since the last audit."""
    # While a file does not load, it is not known what is protected.
    if not policy["has_project"] or policy["faults"]:
        return []
    if changes := Baseline(folders, policy).compare(thorough=thorough):
        from cody.guards.verdicts import record

        record(policy, "audit", "", changes)
    return changes


class Baseline:
    """Stored as two lines of JSON: the entries that a tool call checks, and the others."""

    def __init__(self, folders: Folders, policy: Policy) -> None:
        self._root = policy["root"]
        self._log = relative(policy["log"], self._root)
        self._patterns = [
            list(POLICY_FILES),
            *filter(None, (e["protected"] for e in policy["layers"])),
        ]
        self._file = os.path.join(project_state(folders, self._root), "baseline.json")
        self._expected = self._file + ".excused"
        self._folders: dict[str, Stamp] = {}
        self._files: dict[str, Seen] = {}
        self._budget = DIGEST_BUDGET

    def expect_changes(self, paths: Iterable[str]) -> None:
        """Note that these files, or all below these folders, will change under a verdict."""
        names = [name for path in paths if (name := relative(path, self._root)) is not None]
        append_line(self._expected, fastjson.dumps([clock.now(), names]))

    def expect_no_more(self) -> None:
        if os.path.exists(self._expected):
            self._write(self._expected, "")

    def compare(self, *, thorough: bool) -> list[Finding]:
        """The changes that no verdict explains. Each is reported once."""
        findings = []
        try:
            findings = self._compare(thorough)
        except (FileNotFoundError, NotADirectoryError):
            self._start_anew()
        except DAMAGED:
            findings = [Finding(UNATTRIBUTED, "baseline", msg("guard.baseline_unreadable"))]
            self._start_anew()
        return findings

    def forget(self) -> None:
        """Let the next comparison take the files as they are then."""
        if os.path.exists(self._file):
            os.unlink(self._file)

    def _start_anew(self) -> None:
        self._folders, self._files = {}, {}
        self._scan([""])

    def _compare(self, thorough: bool) -> list[Finding]:
        with open(self._file, "rb") as file:
            patterns, self._folders, self._files = fastjson.loads(file.readline())
            if not thorough and self._is_current(patterns):
                return []
            folders, files = fastjson.loads(file.readline() or "[{}, {}]")
        self._folders |= folders
        self._files |= files
        if self._is_current(patterns):
            return []
        before = self._files
        if patterns == self._patterns:
            self._scan([name for name, seen in self._folders.items() if self._stamp(name) != seen])
        else:
            self._folders = {}
            self._files = {
                n: seen for n, seen in before.items() if self._watches(n, self._patterns)
            }
            self._scan([""])
        return list(self._unexplained(before, patterns))

    def _is_current(self, patterns: list[list[str]]) -> bool:
        return (
            patterns == self._patterns
            and all(self._stamp(name) == seen for name, seen in self._folders.items())
            and all(self._stamp(name) == seen[0] for name, seen in self._files.items())
        )

    def _stamp(self, name: str) -> Stamp:
        return stamp(os.path.join(self._root, name))

    def _names_after_walking(self, stale: list[str]) -> dict[str, None]:
        """The known files and the new ones, which only a folder with a new stamp can hold."""
        names = dict.fromkeys(self._files)
        anywhere = [each for listed in self._patterns for each in listed if each[:1] != "!"]
        for start in stale:
            self._folders[start] = self._stamp(start)
            for name, is_file in walk(self._root, anywhere, start, self._folders):
                if len(names) + len(self._folders) > ENTRY_LIMIT:
                    break
                if not is_file:
                    self._folders[name] = self._stamp(name)
                elif name not in names and self._watches(name, self._patterns):
                    names[name] = None
        return names

    def _scan(self, stale: list[str]) -> None:
        looks = [(name, self._look(name)) for name in self._names_after_walking(stale)]
        folders = [(name, seen) for name, seen in self._folders.items() if seen]
        files = [(name, seen) for name, seen in looks if seen[0]]
        self._files = dict(files)
        first = [self._patterns, dict(folders[:QUICK_LIMIT]), dict(files[:QUICK_LIMIT])]
        others = [dict(folders[QUICK_LIMIT:]), dict(files[QUICK_LIMIT:])]
        self._write(self._file, f"{fastjson.dumps(first)}\n{fastjson.dumps(others)}")

    def _watches(self, name: str, patterns: list[list[str]]) -> bool:
        return name != self._log and any(matches(name, p) for p in patterns)

    def _look(self, name: str) -> Seen:
        now, earlier = self._stamp(name), self._files.get(name)
        if earlier and earlier[0] == now:
            return earlier
        digest = self._digest(os.path.join(self._root, name)) or str(now)
        return now, digest, earlier[2] if earlier and earlier[1] == digest else clock.now()

    def _digest(self, path: str) -> str | None:
        """None for a file that is too large or cannot be read."""
        import hashlib

        try:
            size = os.path.getsize(path)
            if not os.path.isfile(path) or size > min(DIGEST_LIMIT, self._budget):
                return None
            self._budget -= size
            with open(path, "rb") as file:
                return hashlib.sha256(file.read(DIGEST_LIMIT)).hexdigest()
        except OSError:
            return None

    def _unexplained(self, before: dict[str, Seen], patterns: list[list[str]]) -> Iterator[Finding]:
        expected = list(last_lines(self._expected))
        for name in {**before, **self._files}:
            old = before.get(name)
            what = _what_happened(old, self._files.get(name))
            if not what or _was_expected(name, old, expected):
                continue
            if self._watches(name, patterns) and self._watches(name, self._patterns):
                yield Finding(UNATTRIBUTED, "baseline", msg(f"guard.{what}"), name)

    def _write(self, file: str, content: str) -> None:
        try:
            write_atomically(file, content.encode())
        except OSError:
            return  # like the log, the baseline changes no verdict


def _what_happened(old: Seen | None, new: Seen | None) -> str | None:
    if old and new:
        return None if old[1] == new[1] else "changed"
    return "appeared" if new else "vanished"


def _was_expected(name: str, old: Seen | None, expected: list[Any]) -> bool:
    recent = (each for at, names in expected if not old or at >= old[2] for each in names)
    return any(not each or matches(name, ["/" + each]) for each in recent)
