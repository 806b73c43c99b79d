"""Judges one tool call by one compiled policy. The session and the worker both come here."""

from __future__ import annotations

import os

from cody.base.core.errors import CodyError
from cody.base.core.findings import ASKED, BLOCKED, Finding, binding, distinct
from cody.base.core.globs import walk
from cody.base.core.text import one_line
from cody.base.messages import joined, msg
from cody.guards.calls import patch_edits, text_now
from cody.guards.commands import Ruling, command_texts
from cody.guards.disciplines import Change, Observed, judge_disciplines
from cody.guards.places import relative, spellings
from cody.guards.prefix import pattern_text
from cody.guards.protected import POLICY_MESSAGE, judge_path, protections
from cody.guards.shell import split_line
from cody.guards.shell.effects import DELETES, MOVES, NAMES, PLACES, VAGUE, WRITES
from cody.guards.shell.programs import cody_arguments, program_name
from cody.guards.touches import FILE_LIMIT, Touch, check_count, located, touches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cody.guards.calls import Call, Edit
    from cody.guards.model import Policy
    from cody.guards.shell.line import Line


class Judgement:
    """The findings on a call. `succeeded` holds the session's successful commands, if known."""

    def __init__(self, policy: Policy, call: Call, succeeded: list[str] | None) -> None:
        self.policy = policy
        self.call = call
        self.findings: list[Finding] = []
        self.allowed = False  # `allow` rules cover the whole line
        self.line: Line | None = None
        self.touches: list[Touch] = []
        self._edits = list(call.edits)
        try:
            if call.unreadable:
                raise CodyError(msg(f"guard.{call.unreadable}", tool=call.tool))
            if call.command:
                self._read_line(call.command)
            check_count(len(self._edits))
        except CodyError as error:
            self._edits = []
            self.findings.append(binding(Finding(BLOCKED, "unreadable-call", str(error))))
        self.findings += self._protected()
        self.findings += self._disciplines(succeeded)
        self.findings = distinct(self.findings)

    def paths(self) -> list[str]:
        """All that the call may change, with links followed."""
        edited = [path for edit in self._edits for path in (edit.source, edit.path) if path]
        named = [*edited, *(touch.path for touch in self.touches)]
        return list(dict.fromkeys(form for path in named for form in spellings(path)[-2:]))

    def _read_line(self, text: str) -> None:
        self.line = line = split_line(text, powershell=self.call.powershell)
        ruling = Ruling(line, self.policy["layers"])
        self.allowed = ruling.decision == "allow"
        self.findings += [*_rule_findings(ruling), *_human_only(line)]
        self._edits += _patches(line, self.call.cwd)
        self.touches = touches(line, self.call.cwd)

    def _protected(self) -> Iterator[Finding]:
        protected, root = protections(self.policy), self.policy["root"]
        for edit in self._edits:
            for path in dict.fromkeys((edit.source, edit.path or edit.source)):
                yield from judge_path(protected, root, path)
        # Any other change is noticed afterwards, but a change of the policy could hide itself.
        policy_files = [each for each in protected if each.message == POLICY_MESSAGE]
        for touch in self.touches:
            below = touch.only if touch.effect in (DELETES, MOVES) else None
            held = policy_files if touch.effect == NAMES else protected
            for finding in judge_path(held, root, touch.path, below):
                if touch.effect == NAMES:
                    finding.message = joined(" ", [finding.message, msg("guard.might_change")])
                yield finding

    def _disciplines(self, succeeded: list[str] | None) -> Iterator[Finding]:
        layers = [layer for layer in self.policy["layers"] if layer["disciplines"]]
        if not layers:
            return
        root = self.policy["root"]
        observed = Observed("session", list(self._changes(root)))
        observed.commands = (
            [command_texts(each) for each in self.line.commands] if self.line else []
        )
        observed.agent, observed.succeeded = self.call.agent, succeeded
        for layer in layers:
            for finding in judge_disciplines(layer["disciplines"], observed):
                yield binding(finding, layer["name"] == "managed")

    def _changes(self, root: str) -> Iterator[Change]:
        for edit in self._edits:
            yield _edit_change(edit, root)
        for touch in self.touches:
            yield from _shell_changes(touch, root)


def _rule_findings(ruling: Ruling) -> Iterator[Finding]:
    if ruling.doubt:
        yield Finding(ASKED, "unreadable-line", msg("guard.unreadable_line", doubt=ruling.doubt))
    for part in ruling.parts:
        command = one_line(" ".join(part.argv))
        for layer, rule in part.matches:
            decision = part.decision_by(rule)
            if decision == "allow":
                continue
            outcome = "two_readings" if decision != rule["decision"] else decision
            said = msg(f"guard.{outcome}", command=command, pattern=pattern_text(rule))
            message = joined(" ", [said, (rule["justification"] or "").strip()])
            name = f"{layer} rule: {one_line(pattern_text(rule), 40)}"
            verdict = BLOCKED if decision == "forbidden" else ASKED
            yield binding(Finding(verdict, name, message), layer == "managed")


def _human_only(line: Line) -> Iterator[Finding]:
    for command in line.commands:
        verb, *options = cody_arguments(command.argv) or [""]
        if verb == "guard" and "witness" in options and not {"--end", "--help"} & set(options):
            yield binding(Finding(BLOCKED, "witness", msg("guard.only_a_person")))
        elif verb == "trust" or (verb == "config" and _sets_policy(options)):
            yield Finding(ASKED, "trust", msg("guard.loosens", verb=verb))


def _sets_policy(options: list[str]) -> bool:
    return "set" in options and any(word.startswith(("guard", "rules")) for word in options)


def _patches(line: Line, cwd: str) -> Iterator[Edit]:
    """The edits of `apply_patch`, which Codex also takes as a shell command."""
    for command, folders in located(line, cwd):
        if program_name(command.argv[0]) in ("apply_patch", "applypatch"):
            for folder in folders:
                yield from patch_edits(command.stdin or "\n".join(command.argv[1:]), folder)


def _in_project(path: str | None, root: str) -> str | None:
    return relative(spellings(path)[-1], root) if path else None


def _edit_change(edit: Edit, root: str) -> Change:
    before = text_now(edit.source)
    old_path = _in_project(edit.source, root) if os.path.lexists(edit.source) else None
    change = Change(old_path, _in_project(edit.path, root), before, edit.result(before or ""))
    if edit.replacements and (before is None or change.after is None):
        # The tools match more loosely than this, so the edit may well succeed.
        change.before = "\n".join(old for old, _, _ in edit.replacements)
        change.after = "\n".join(new for _, new, _ in edit.replacements)
        change.whole = False
    return change


def _shell_changes(touch: Touch, root: str) -> Iterator[Change]:
    name = _in_project(touch.path, root)
    if name is None or touch.effect in VAGUE:
        return
    if touch.effect in (DELETES, MOVES):
        yield from _removals(touch, name, root)
    elif not os.path.isdir(touch.path):
        exists = os.path.exists(touch.path)
        unseen = touch.effect == WRITES or (touch.effect == PLACES and exists)
        change = Change(name if exists else None, name, "", None if unseen else "")
        change.by_shell = True
        yield change


def _removals(touch: Touch, name: str, root: str) -> Iterator[Change]:
    below = (path for path, is_file in walk(root, touch.only or ["*"], name) if is_file)
    gone = [name] if os.path.isfile(touch.path) else below
    for _, path in zip(range(FILE_LIMIT), gone, strict=False):
        before = text_now(os.path.join(root, path)) if touch.effect == DELETES else ""
        yield Change(path, None, before, "")
