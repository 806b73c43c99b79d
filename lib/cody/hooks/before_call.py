"""The guard's work before a tool call, where there is a policy: judge, log, and answer."""

from __future__ import annotations

import os

from cody.base.core.alarm import Alarm, OutOfTime
from cody.base.core.errors import CodyError
from cody.base.core.findings import ADVISED, ASKED, BLOCKED, WITNESSED, Finding, binding, distinct
from cody.base.messages import joined, msg
from cody.guards import verdicts as history
from cody.guards.baseline import Baseline, audit
from cody.guards.places import session_state
from cody.guards.verdicts import record
from cody.guards.witnessing import Witness
from cody.hooks.launch import full_python

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.guards.calls import Call
    from cody.guards.model import Policy
    from cody.hooks.hosts import Claude
    from cody.hooks.payload import Answer
    from cody.hooks.policies import Policies

BROKEN = "broken-policy"
SHOWN = 8
TIME_LIMIT_S = 20  # hosts let a call through when its hook times out, so the guard gives up first


class BeforeCall:
    def __init__(self, host: Claude, call: Call, policies: Policies) -> None:
        self.host = host
        self.call = call
        self.policies = policies
        self.folders = policies.folders
        self.history = session_state(self.folders, host.session, "succeeded")
        self.allowed: list[bool] = []
        self.paths: list[str] = []  # all that the call may change

    def answer(self) -> Answer:
        judged = self._judge_in_time()
        findings = [finding for _, found in judged for finding in found]
        asked = self._settle(findings)
        stop = self._stop(findings, asked)
        for policy, found in judged:
            if not stop:  # however long the comparison takes, it never delays a denial
                audit(self.folders, policy, thorough=False)
            self._log(policy, found)
        return stop or self._let_pass(findings)

    def _judge_in_time(self) -> list[tuple[Policy, list[Finding]]]:
        """Judge by each policy. Without a limit, one slow pattern would lift all the rules."""
        try:
            with Alarm(TIME_LIMIT_S):
                # The list grows while it is read: a shell line may reach into another project.
                return [(policy, self._judge(policy)) for policy in self.policies.found]
        except OutOfTime:
            late = Finding(BLOCKED, "time-limit", msg("guard.too_slow", seconds=TIME_LIMIT_S))
            return [(self.policies.found[0], [binding(late)])]

    def _settle(self, findings: list[Finding]) -> list[Finding]:
        """Give each finding its verdict on this host, and return those to ask the user about."""
        asked = [finding for finding in findings if finding.verdict == ASKED]
        for finding in asked:
            finding.verdict = ADVISED if self.host.can_ask else BLOCKED
        Witness(self.folders, self.policies.found[0], self.host.session).lift(findings)
        return asked if self.host.can_ask else []

    def _stop(self, findings: list[Finding], asked: list[Finding]) -> Answer:
        """The denial or the question, or nothing if the call may run."""
        if blocks := [finding for finding in findings if finding.blocking]:
            way_out = "" if any(each.binding for each in blocks) else msg(self.host.way_out)
            return self.host.deny(self._text(msg("guard.blocked"), blocks, way_out))
        return self.host.ask(self._text("", asked)) if asked else {}

    def _judge(self, policy: Policy) -> list[Finding]:
        if policy["faults"] and (findings := self._while_broken(policy)) is not None:
            return findings
        if not self.call.acts:
            return []
        from cody.guards.judge import Judgement

        succeeded = self.host.successes(self.history) if history.needs_history(policy) else None
        judgement = Judgement(policy, self.call, succeeded)
        # The file that does not load may be the one that forbids it.
        self.allowed.append(judgement.allowed and not policy["faults"])
        self.paths = judgement.paths()
        self.policies.add_folders(map(os.path.dirname, self.paths))
        return judgement.findings

    def _while_broken(self, policy: Policy) -> list[Finding] | None:
        """The findings while a file does not load. None: judge as usual, by what did load."""
        causes = [fault["message"] for fault in policy["faults"]]
        if self.call.edits or self.call.tool == "Read":
            full_python()
            from cody.guards.repair import is_repair, may_be_read

            try:
                if is_repair(policy, self.call):
                    self.paths = [os.path.realpath(self.call.edits[0].source)]
                    return [Finding(ADVISED, BROKEN, msg("guard.mends"))]
            except CodyError as error:
                causes = [msg("guard.still_broken", error=str(error))]
            if may_be_read(policy, self.call):
                return []
        if not policy["guarded"]:
            return None
        return [binding(Finding(BLOCKED, BROKEN, msg("guard.until_mended", cause=causes[0])))]

    def _log(self, policy: Policy, findings: list[Finding]) -> None:
        if findings or (self.call.acts and policy is self.policies.found[0]):
            record(policy, self.host.name, self.call.subject(policy["root"]), findings)
        mends = any(each.rule == BROKEN and not each.blocking for each in findings)
        if mends or any(each.verdict == WITNESSED for each in findings):
            Baseline(self.folders, policy).expect_changes(self.paths)

    def _let_pass(self, findings: list[Finding]) -> Answer:
        advice = [finding for finding in findings if finding.verdict == ADVISED]
        faults = [fault["message"] for policy in self.policies.fresh for fault in policy["faults"]]
        return self.host.let_pass(
            allowed=self.policies.shown(msg("guard.allowed")) if self.allowed[:1] == [True] else "",
            advice=self._text(msg("guard.advice"), advice) if advice else "",
            warning=self.policies.shown(msg("guard.left_out", fault=faults[0])) if faults else "",
        )

    def _text(self, before: str, findings: list[Finding], after: str = "") -> str:
        lines = [str(finding) for finding in distinct(findings)]
        if len(lines) > SHOWN:
            lines[SHOWN:] = [msg("guard.more", n=len(lines) - SHOWN)]
        return self.policies.shown(joined("\n", [before, *lines, after]))
