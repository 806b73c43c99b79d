"""Notices protected files that changed with no verdict to explain it. It never blocks."""

from __future__ import annotations

import json
import os

from cody.core import clock
from cody.core.files import MB, stamp, write_atomically
from cody.policy.cache import DAMAGED
from cody.policy.findings import UNATTRIBUTED, Finding
from cody.policy.globs import matches
from cody.policy.lines import append_line, last_lines
from cody.policy.places import project_state, relative
from cody.policy.protected import POLICY_FILES
from cody.policy.tree import walk
from cody.policy.verdicts import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from cody.core.paths import Folders
    from cody.policy.model import Policy

    Stamp = list[int] | None
    Seen = tuple[Stamp, str, float]  # a file's stamp, its digest, and when that was taken

ENTRY_LIMIT = 20_000
GLANCE = 500  # how many folders and files a tool call looks at; the end of a turn looks at all
DIGEST_LIMIT = 64 * MB


def audit(folders: Folders, policy: Policy, *, thorough: bool) -> None:
    # While a file does not load, it is not known what is protected.
    known = policy["has_project"] and not policy["faults"]
    if known and (changes := Baseline(folders, policy).compare(thorough=thorough)):
        record(policy, "audit", "", changes)


class Baseline:
    def __init__(self, folders: Folders, policy: Policy) -> None:
        self._root = policy["root"]
        self._log = relative(policy["log"], self._root)
        self._patterns = [
            list(POLICY_FILES),
            *filter(None, (e["protected"] for e in policy["layers"])),
        ]
        self._file = os.path.join(project_state(folders, self._root), "baseline.json")
        self._excuses = self._file + ".excused"
        self._folders: dict[str, Stamp] = {}
        self._files: dict[str, Seen] = {}

    def excuse(self, paths: Iterable[str]) -> None:
        """These files, or all below these folders, are about to change under a verdict."""
        names = [name for path in paths if (name := relative(path, self._root)) is not None]
        append_line(self._excuses, json.dumps([clock.now(), names]))

    def end_excuses(self) -> None:
        if os.path.exists(self._excuses):
            self._write(self._excuses, "")

    def compare(self, *, thorough: bool) -> list[Finding]:
        """Each change is reported once."""
        findings = []
        try:
            findings = self._compare(thorough)
        except (FileNotFoundError, NotADirectoryError):
            self._start_anew()
        except DAMAGED:
            cause = "The baseline was unreadable, so a change may have gone unnoticed."
            findings = [Finding(UNATTRIBUTED, "baseline", cause)]
            self._start_anew()
        return findings

    def forget(self) -> None:
        """The next look takes the files as they are then."""
        if os.path.exists(self._file):
            os.unlink(self._file)

    def _start_anew(self) -> None:
        self._folders, self._files = {}, {}
        self._scan([""])

    def _compare(self, thorough: bool) -> list[Finding]:
        with open(self._file, "rb") as file:
            patterns, self._folders, self._files = json.load(file)
        limit = None if thorough else GLANCE
        stale = [
            name for name in list(self._folders)[:limit] if self._moved(name, self._folders[name])
        ]
        touched = any(self._moved(name, self._files[name][0]) for name in list(self._files)[:limit])
        if patterns != self._patterns:
            stale, self._folders = [""], {}
        if not (stale or touched):
            return []
        before = self._files
        self._scan(stale)
        return list(self._unexplained(before, patterns))

    def _moved(self, name: str, seen: Stamp) -> bool:
        return stamp(os.path.join(self._root, name)) != seen

    def _names_after_walking(self, stale: list[str]) -> dict[str, None]:
        """Only a folder whose stamp has moved can have gained a file."""
        names = dict.fromkeys(self._files)
        anywhere = [each for listed in self._patterns for each in listed if each[:1] != "!"]
        for start in stale:
            for name, is_file in walk(self._root, anywhere, start, self._folders):
                if is_file:
                    names[name] = None
                else:
                    self._folders[name] = stamp(os.path.join(self._root, name))
                if len(names) + len(self._folders) > ENTRY_LIMIT:
                    break
        return names

    def _scan(self, stale: list[str]) -> None:
        names = self._names_after_walking(stale)
        self._folders = {name: seen for name, seen in self._folders.items() if seen}
        looks = ((name, self._look(name)) for name in names if self._watches(name, self._patterns))
        self._files = {name: seen for name, seen in looks if seen[0]}
        self._write(self._file, json.dumps([self._patterns, self._folders, self._files]))

    def _watches(self, name: str, patterns: list[list[str]]) -> bool:
        return name != self._log and any(matches(name, p) for p in patterns)

    def _look(self, name: str) -> Seen:
        path = os.path.join(self._root, name)
        now, earlier = stamp(path), self._files.get(name)
        if earlier and earlier[0] == now:
            return earlier
        digest = _digest(path)
        return now, digest, earlier[2] if earlier and earlier[1] == digest else clock.now()

    def _unexplained(self, before: dict[str, Seen], patterns: list[list[str]]) -> Iterator[Finding]:
        excuses = list(last_lines(self._excuses))
        for name in {**before, **self._files}:
            old, new = before.get(name), self._files.get(name)
            listed_all_along = self._watches(name, patterns) and self._watches(name, self._patterns)
            what = _what_happened(old, new) if listed_all_along else None
            if what and not _is_excused(name, old, excuses):
                yield Finding(UNATTRIBUTED, "baseline", f"It {what} with no verdict.", name)

    def _write(self, file: str, content: str) -> None:
        try:
            write_atomically(file, content.encode())
        except OSError:
            return  # like the log, the baseline changes no verdict


def _what_happened(old: Seen | None, new: Seen | None) -> str | None:
    if old and new:
        return None if old[1] == new[1] else "changed"
    return "appeared" if new else "vanished"


def _is_excused(name: str, old: Seen | None, excuses: list[Any]) -> bool:
    recent = (each for at, names in excuses if not old or at >= old[2] for each in names)
    return any(not each or matches(name, ["/" + each]) for each in recent)


def _digest(path: str) -> str:
    """What is too large, or cannot be read, goes by its stamp."""
    import hashlib

    try:
        if os.path.isfile(path) and os.path.getsize(path) <= DIGEST_LIMIT:
            with open(path, "rb") as file:
                return hashlib.sha256(file.read()).hexdigest()
    except OSError:
        pass
    return str(stamp(path))
