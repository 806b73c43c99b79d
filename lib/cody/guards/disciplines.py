"""The kinds of discipline. Each is a function from what is observed to the breaches in it."""

from __future__ import annotations

import re
from collections import Counter
from functools import reduce

from cody.base.core.findings import ADVISED, BLOCKED, SKIPPED, Finding
from cody.base.core.globs import matches
from cody.base.core.text import one_line
from cody.base.messages import joined, msg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from cody.guards.model import Discipline

    Findings = Iterator[Finding]


class Change:
    """One file. A new one has no `old_path`, a deleted one no `path`; unseen text is None."""

    def __init__(
        self, old_path: str | None, path: str | None, before: str | None, after: str | None
    ) -> None:
        self.old_path = old_path
        self.path = path
        self.before = before
        self.after = after
        self.by_shell = False
        self.whole = True  # the texts are the whole file, so their line numbers are right

    def within(self, scope: Sequence[str]) -> list[str]:
        paths = dict.fromkeys((self.old_path, self.path))
        return [path for path in paths if path and matches(path, scope)]


class Observed:
    """A tool call or a change set. None stands for what its surface cannot show."""

    def __init__(self, surface: str, changes: Sequence[Change]) -> None:
        self.surface = surface
        self.changes = changes
        self.commands: list[list[str]] = []  # the spellings of each, as text
        self.agent: str | None = None
        self.succeeded: list[str] | None = None  # the commands so far in this session

    def paths(self, scope: Sequence[str]) -> list[str]:
        return [path for change in self.changes for path in change.within(scope)]

    def running(self, pattern: str) -> list[str]:
        found = (forms for forms in self.commands if any(re.search(pattern, f) for f in forms))
        return [one_line(forms[0]) for forms in found] if pattern else []


def judge_disciplines(entries: Sequence[Discipline], observed: Observed) -> list[Finding]:
    return [
        finding
        for entry in entries
        if observed.surface in entry["on"]
        for finding in KINDS[entry["kind"]](entry, observed)
    ]


def _breach(entry: Discipline, what: str, path: str = "", line: int | None = None) -> Finding:
    verdict = BLOCKED if entry["enforce"] == "block" else ADVISED
    return Finding(verdict, entry["id"], joined(" ", [what, entry["why"]]), path, line)


def _either(names: Sequence[str]) -> str:
    return reduce(lambda first, last: msg("policy.either", first=first, last=last), names)


def _missing(entry: Discipline, cause: str, path: str = "") -> Finding:
    verdict = SKIPPED if entry["supply"] == "pass" else BLOCKED
    return Finding(verdict, entry["id"], msg("policy.cannot_judge", cause=cause), path)


def _unseen(entry: Discipline, change: Change, path: str) -> Finding:
    if not change.by_shell:
        return _missing(entry, msg("policy.text_unreadable"), path)
    finding = _missing(entry, msg("policy.shell_write_unseen"), path)
    if entry["enforce"] == "advise":  # or advice on text would stop every redirect
        finding.verdict = SKIPPED
    return finding


def _surplus(pattern: str, text: str, other: str) -> tuple[str, int] | None:
    """A match that `text` holds more often than `other` does, and its line."""
    found = list(re.finditer(pattern, text, re.MULTILINE))
    known = Counter(match[0] for match in re.finditer(pattern, other, re.MULTILINE))
    more = Counter(match[0] for match in found) - known
    candidates = [match for match in found if match[0] in more and match[0]]
    if not candidates:
        return None
    old_lines = set(other.split("\n"))
    chosen = next((m for m in candidates if _line_of(m) not in old_lines), candidates[-1])
    return one_line(chosen[0], 60), text.count("\n", 0, chosen.start()) + 1


def _line_of(match: re.Match[str]) -> str:
    start = match.string.rfind("\n", 0, match.start()) + 1
    end = match.string.find("\n", match.start())
    return match.string[start : end if end >= 0 else None]


def _forbidden_command(entry: Discipline, observed: Observed) -> Findings:
    for command in observed.running(entry["pattern"])[-1:]:
        yield _breach(entry, msg("policy.ruled_out", command=command))


def _forbidden_text(entry: Discipline, observed: Observed) -> Findings:
    for change in observed.changes:
        scoped = change.within(entry["paths"])
        if change.path is None or change.path not in scoped:
            continue
        before = change.before if change.old_path in scoped else ""
        if before is None or change.after is None:
            yield _unseen(entry, change, change.path)
        elif added := _surplus(entry["pattern"], change.after, before):
            line = added[1] if change.whole else None
            yield _breach(entry, msg("policy.adds", text=added[0]), change.path, line)


def _kept_text(entry: Discipline, observed: Observed) -> Findings:
    for change in observed.changes:
        scoped = change.within(entry["paths"])
        if change.old_path is None or change.old_path not in scoped:
            continue
        after = change.after if change.path in scoped else ""
        if change.before is None or after is None:
            yield _unseen(entry, change, change.old_path)
        elif removed := _surplus(entry["pattern"], change.before, after):
            line = removed[1] if change.whole else None
            yield _breach(entry, msg("policy.removes", text=removed[0]), change.old_path, line)


def _create_only(entry: Discipline, observed: Observed) -> Findings:
    for change in observed.changes:
        if change.old_path and matches(change.old_path, entry["paths"]):
            yield _breach(entry, msg("policy.create_only"), change.old_path)


def _naming(entry: Discipline, observed: Observed) -> Findings:
    for change in observed.changes:
        path = change.path if change.path != change.old_path else None
        if path and matches(path, entry["paths"]) and not re.search(entry["pattern"], path):
            yield _breach(entry, msg("policy.bad_name", pattern=entry["pattern"]), path)


def _together(entry: Discipline, observed: Observed) -> Findings:
    """Find a change without its companion. A file in both lists counts as a companion."""
    companions = observed.paths(entry["companions"])
    changed = [path for path in observed.paths(entry["paths"]) if path not in companions]
    if changed and not companions:
        yield _breach(
            entry, msg("policy.alone", companions=_either(entry["companions"])), changed[0]
        )


def _prerequisite(entry: Discipline, observed: Observed) -> Findings:
    paths = observed.paths(entry["paths"])
    if not paths and not observed.running(entry["pattern"]):
        return
    path = paths[0] if paths else ""
    if observed.succeeded is None:
        yield _missing(entry, msg("policy.no_successes"), path)
    elif not any(re.search(entry["first"], command) for command in observed.succeeded):
        what = msg("policy.prerequisite", first=entry["first"])
        yield _breach(entry, what, path)


def _owner(entry: Discipline, observed: Observed) -> Findings:
    agent = observed.agent
    for path in observed.paths(entry["paths"]):
        if agent is None:
            yield _missing(entry, msg("policy.no_agent"), path)
        elif not {agent, agent.rpartition(":")[2]} & set(entry["agents"]):
            yield _breach(entry, msg("policy.owner", agents=_either(entry["agents"])), path)


KINDS: dict[str, Callable[[Discipline, Observed], Findings]] = {
    "forbidden-command": _forbidden_command,
    "forbidden-text": _forbidden_text,
    "kept-text": _kept_text,
    "create-only": _create_only,
    "naming": _naming,
    "together": _together,
    "prerequisite": _prerequisite,
    "owner": _owner,
}
