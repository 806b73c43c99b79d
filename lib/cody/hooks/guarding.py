"""The guard's work where there is a policy: judge, log, and answer the host."""

from __future__ import annotations

import os

from cody.core import clock
from cody.core.alarm import Alarm, OutOfTime
from cody.core.errors import CodyError
from cody.core.secrets import mask
from cody.core.text import printable
from cody.hooks.launch import full_python
from cody.policy import history
from cody.policy.baseline import Baseline, audit
from cody.policy.findings import ADVISED, ASKED, BLOCKED, WITNESSED, Finding, binding, distinct
from cody.policy.places import session_state
from cody.policy.verdicts import record, rotate_default_log
from cody.policy.witnessing import Witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.hooks.guard import Policies
    from cody.hooks.hosts import Claude
    from cody.policy.calls import Call
    from cody.policy.model import Policy

BROKEN = "broken-policy"
SHOWN = 8
TIME_LIMIT_S = 20  # hosts let a call through when its hook times out, so the guard gives up first
SESSION_LIFE = 30 * clock.DAY


class Guarding:
    def __init__(self, host: Claude, call: Call, policies: Policies) -> None:
        self.host = host
        self.call = call
        self.policies = policies
        self.folders = policies.folders
        self.history = session_state(self.folders, host.session, "succeeded")
        self.allowed: list[bool] = []
        self.paths: list[str] = []  # all that the call may change

    def answer(self) -> int:
        for policy in self.policies.found:
            audit(self.folders, policy, thorough=self.host.event == "stop")
        if self.host.event == "pretooluse":
            return self._before_call_in_time()
        if self.host.event == "stop":
            self._tidy()
        elif self.host.event == "posttooluse" and any(
            map(history.needs_history, self.policies.found)
        ):
            history.note_success(self.history, self.call, self.host.field("tool_response"))
        return 0

    def _tidy(self) -> None:
        for policy in self.policies.found:
            Baseline(self.folders, policy).expect_no_more()
        _forget_old_sessions(os.path.dirname(self.history))
        rotate_default_log(self.folders)

    def _before_call_in_time(self) -> int:
        """Or a slow pattern in a project would lift the rules of every other layer."""
        try:
            with Alarm(TIME_LIMIT_S):
                return self._before_call()
        except OutOfTime:
            cause = (
                f"Judging took over {TIME_LIMIT_S} s. Simplify the call or the guards' patterns."
            )
            findings = [Finding(BLOCKED, "time-limit", cause)]
            self._log(self.policies.found[0], findings)
            return self.host.deny(_text(["cody blocked this call."], findings, []))

    def _before_call(self) -> int:
        # The list grows while it is read: a shell line may reach into another project.
        judged = [(policy, self._judge(policy)) for policy in self.policies.found]
        findings = [finding for _, found in judged for finding in found]
        asked = [finding for finding in findings if finding.verdict == ASKED]
        for finding in asked:
            finding.verdict = ADVISED if self.host.can_ask else BLOCKED
        Witness(self.folders, self.policies.found[0], self.host.session).lift(findings)
        for policy, found in judged:
            self._log(policy, found)
        return self._tell_host(findings, asked)

    def _tell_host(self, findings: list[Finding], asked: list[Finding]) -> int:
        if blocks := [finding for finding in findings if finding.blocking]:
            way_out = [] if any(each.binding for each in blocks) else [self.host.way_out]
            return self.host.deny(_text(["cody blocked this call."], blocks, way_out))
        if asked and self.host.can_ask:
            self.host.ask(_text([], asked, []))
        else:
            self._let_pass(findings)
        return 0

    def _judge(self, policy: Policy) -> list[Finding]:
        if policy["faults"] and (findings := self._while_broken(policy)) is not None:
            return findings
        if not self.call.acts:
            return []
        from cody.policy.judge import Judgement

        succeeded = history.succeeded(self.history) if self.call.shows_success else None
        judgement = Judgement(policy, self.call, succeeded)
        # The file that does not load may be the one that forbids it.
        self.allowed.append(judgement.allowed and not policy["faults"])
        self.paths = judgement.paths()
        self.policies.add_folders(map(os.path.dirname, self.paths))
        return judgement.findings

    def _while_broken(self, policy: Policy) -> list[Finding] | None:
        """None where the call is judged as usual, by what did load."""
        causes = [fault["message"] for fault in policy["faults"]]
        if self.call.edits or self.call.tool == "Read":
            full_python()
            from cody.policy.repair import is_repair, may_be_read

            try:
                if is_repair(policy, self.call):
                    self.paths = [os.path.realpath(self.call.edits[0].source)]
                    return [Finding(ADVISED, BROKEN, "This edit mends the policy.")]
            except CodyError as error:
                causes = [f"After this edit the file would still not load. {error}"]
            if may_be_read(policy, self.call):
                return []
        if not policy["guarded"]:
            return None
        rule = "Until the policy loads, only an edit of that file that mends it can pass."
        return [binding(Finding(BLOCKED, BROKEN, f"{causes[0]} {rule}"))]

    def _log(self, policy: Policy, findings: list[Finding]) -> None:
        if findings or (self.call.acts and policy is self.policies.found[0]):
            record(policy, self.host.name, self.call.subject(policy["root"]), findings)
        mends = any(each.rule == BROKEN and not each.blocking for each in findings)
        if mends or any(each.verdict == WITNESSED for each in findings):
            Baseline(self.folders, policy).expect_changes(self.paths)

    def _let_pass(self, findings: list[Finding]) -> None:
        advice = [finding for finding in findings if finding.verdict == ADVISED]
        faults = [fault["message"] for policy in self.policies.fresh for fault in policy["faults"]]
        self.host.let_pass(
            allowed=self.allowed[:1] == [True],
            advice=_text(["cody's advice on this call:"], advice, []) if advice else "",
            warning=printable(mask(f"cody leaves out a file: {faults[0]}")) if faults else "",
        )


def _text(before: list[str], findings: list[Finding], after: list[str]) -> str:
    lines = [str(finding) for finding in distinct(findings)]
    if len(lines) > SHOWN:
        lines[SHOWN:] = [f"And {len(lines) - SHOWN} more."]
    return printable(mask("\n".join([*before, *lines, *after])))


def _forget_old_sessions(folder: str) -> None:
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        if entry.stat().st_mtime < clock.now() - SESSION_LIFE:
            os.unlink(entry.path)
