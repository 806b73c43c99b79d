"""Runs each role of a leg in turn, and sends the worker back while cody's checks fail."""

from __future__ import annotations

import contextlib
from pathlib import Path

from cody.checks.check import content_findings
from cody.checks.evidence import Examiner
from cody.core.errors import CodyError
from cody.messages import msg
from cody.runs import briefing, state
from cody.runs.leg import CutShort, Leg
from cody.runs.log import shortened
from cody.runs.plan import Plan
from cody.runs.roles import Role
from cody.runs.sandbox import Sandbox
from cody.store.records import Evidence
from cody.worker.launch import Workplace, is_saved, worker_launch
from cody.worker.policy import hook_settings, write_policy
from cody.worker.stream import Answer, Observed
from cody.workspace.copy import Workspace

SUMMARY_LIMIT = 20_000  # characters


def supervise(leg: Leg, plan: Plan, workspace: Workspace, message: str = "") -> None:
    """Do the leg's work, and leave the outcome in `leg.run`. The patch so far is always kept."""
    run = leg.run
    with leg.ending_on_error(), leg.folder.temp() as temp:
        sandbox = Sandbox(leg.services.config, leg.folder, workspace, temp)
        Supervisor(leg, plan, sandbox).run_roles(message)
    if run.stop_reason:
        try:
            leg.folder.freeze_patch(run)
        except (CodyError, OSError) as error:
            run.warn(msg("runs.only_in_copy", copy=workspace.copy, error=error))
    with contextlib.suppress(CodyError, OSError):  # `check` will say why
        run.findings = content_findings(leg.services.config, plan.project, workspace).findings


class Supervisor:
    def __init__(self, leg: Leg, plan: Plan, sandbox: Sandbox) -> None:
        self.leg, self.run, self.plan, self.sandbox = leg, leg.run, plan, sandbox
        self.settings = leg.services.config.settings.worker
        self.allowlist = self.run.needs_review or not sandbox.sandboxes.worker
        self.examiner = Examiner(
            self.run,
            sandbox.workspace,
            sandbox.shell(leg.is_cancelled),
            plan.gauntlet,
            self.settings.test_timeout_s,
            sandbox.temp,
        )
        self.policy = leg.folder.policy

    def run_roles(self, message: str) -> None:
        run = self.run
        self._prepare()
        for stage, role in list(enumerate(self.plan.roles))[run.stage :]:
            run.stage = stage
            answer = self._run_role(role, message)
            if answer.questions:
                return self.leg.await_answers(answer.questions)
            message = ""
        state.move(run, "finish")
        return None

    def _prepare(self) -> None:
        run, sandbox = self.run, self.sandbox
        if not self.policy.exists():
            write_policy(
                self.policy,
                self.leg.services.config,
                self.plan.project,
                copy=sandbox.workspace.copy,
                allowlist=self.allowlist,
                test_command=run.test_command,
            )
        run.tests_sandboxed = sandbox.sandboxes.tests
        if sandbox.workspace.shared and not sandbox.sandboxes.worker:
            names = ", ".join(sandbox.workspace.shared[:10])
            run.warn(msg("runs.shared_writable", names=names))
        if run.test_command and run.leg == 1:
            self.leg.note(msg("runs.trying_tests"))
            self.examiner.try_out()

    def _run_role(self, role: Role, message: str) -> Answer:
        if role.name:
            self.leg.note(msg("runs.role", role=role.name))
        answer = self._run_worker(role, message)
        if role.edits:
            return self._until_checks_pass(role, answer)
        if not answer.questions:
            patch_hash = self.run.patch_hash or ""
            self.run.review = Evidence(patch_hash=patch_hash, passed=True, text=answer.summary)
        return answer

    def _until_checks_pass(self, role: Role, answer: Answer) -> Answer:
        run = self.run
        for rounds_left in range(self.settings.fix_rounds, -1, -1):
            if answer.questions or not (failure := self._examine()) or not rounds_left:
                break
            self.leg.note(msg("runs.sending_back"))
            examined = run.patch_hash
            try:
                answer = self._run_worker(role, failure)
            except CutShort as cut:
                if state.is_a_stop(cut.why) or self.leg.folder.freeze_patch(run).hash != examined:
                    raise
                run.warn(msg("runs.could_not_go_on", cause=cut))
            if run.patch_hash == examined:
                break
        return answer

    def _examine(self) -> str | None:
        """Check the patch, and return what to tell the worker if it fails."""
        run = self.run
        if self.examiner.has_checks:
            self.leg.note(
                msg("runs.running_gauntlet") if self.plan.gauntlet else msg("runs.running_tests")
            )
            self.examiner.examine()
            self.leg.stop_if_cancelled()
            self.leg.services.runs.save(run)
        if run.tests and run.tests_passed is False:
            return briefing.complaint("tests", run.tests.text)
        # Only the last role that edits has to satisfy the gauntlet.
        others_follow = any(role.edits for role in self.plan.roles[run.stage + 1 :])
        if run.gauntlet and run.gauntlet_passed is False and not others_follow:
            return briefing.complaint("gauntlet", run.gauntlet.text)
        return None

    def _run_worker(self, role: Role, message: str) -> Answer:
        """Start `claude` once, wait for its answer, and freeze the patch."""
        run, leg, folder = self.run, self.leg, self.leg.folder
        resumed = is_saved(folder.private, run.conversations.get(run.stage, ""))
        if resumed:
            message += "\n\n" + briefing.reading_list(run.unread_rules, folder.rules)
        else:
            task = folder.task.read_text(encoding="utf-8")
            message = f"{briefing.opening(run, role, task, folder.rules)}\n\n{message}"
        observed = leg.observer()
        system = briefing.system_prompt(run, role, self.plan.instructions, allowlist=self.allowlist)
        conversation = leg.conversation(self.plan.claude, resumed=resumed)
        try:
            with leg.metering() as meter:
                launch = worker_launch(conversation, meter, self._workplace(), system, role.tools)
                leg.converse(launch, message.strip(), observed, meter)
        finally:
            self._take_evidence(observed)
        return self._take_answer(role, observed)

    def _workplace(self) -> Workplace:
        return Workplace(
            self.sandbox.workspace.copy,
            self.sandbox.env,
            self.leg.folder.rules if self.run.rule_files else None,
            hook_settings(self.policy),
            self.sandbox.worker_walls(self.plan.claude),
        )

    def _take_evidence(self, observed: Observed) -> None:
        run, copy = self.run, self.sandbox.workspace.copy
        if observed.started:
            run.worker_sandboxed = observed.sandboxed
        read = {Path(copy, path).resolve() for path in observed.read_whole}
        rules = self.leg.folder.rules.resolve()
        run.rules_seen += [name for name in run.unread_rules if rules / name in read]

    def _take_answer(self, role: Role, observed: Observed) -> Answer:
        answer = observed.answer()
        summary = shortened(answer.summary if answer else observed.text, SUMMARY_LIMIT)
        if role.edits:
            self._keep_summary(summary)
        if answer is None:
            raise CutShort("no_answer", msg("runs.no_answer"))
        self.leg.folder.freeze_patch(self.run)
        return Answer(summary=summary, questions=answer.questions)

    def _keep_summary(self, summary: str) -> None:
        run = self.run
        run.summaries[run.stage] = summary
        named = len(run.summaries) > 1
        run.summary = "\n\n".join(
            f"{self.plan.roles[stage].name}: {text}" if named else text
            for stage, text in sorted(run.summaries.items())
        )
