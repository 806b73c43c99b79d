"""Runs each role of a leg in turn, and sends the worker back while cody's checks fail."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path
from typing import Any

from cody.checks import feedback
from cody.checks.check import content_findings
from cody.checks.evidence import Examiner
from cody.core.errors import CodyError
from cody.core.files import PROMPT_LIMIT
from cody.core.text import one_line
from cody.messages import msg
from cody.process.shell import Shell
from cody.runs import briefing, state
from cody.runs.context import add_history, add_instructions, withdraw_warnings
from cody.runs.escalation import climb
from cody.runs.leg import CutShort, Leg
from cody.runs.log import shortened
from cody.runs.plan import Plan
from cody.runs.roles import Role
from cody.runs.sandbox import Sandbox
from cody.runs.setup import lacks_a_package
from cody.runs.steering import Steering
from cody.runs.wrap_up import WrapUp
from cody.store.records import Evidence
from cody.worker import mcp
from cody.worker.launch import Workplace, is_saved, worker_launch
from cody.worker.policy import hook_settings, take_missing_rules, write_policy
from cody.worker.stream import Answer, Observed
from cody.workspace.copy import Workspace

SUMMARY_LIMIT = 20_000  # characters
_REJECTION = re.compile(r"\W*do not apply", re.IGNORECASE)  # for a review without a verdict


def supervise(leg: Leg, plan: Plan, workspace: Workspace, message: str = "") -> None:
    """Do the leg's work, and leave the outcome in `leg.run`. The patch so far is always kept."""
    run = leg.run
    with leg.ending_on_error(), leg.folder.temp() as temp:
        if run.leg == 1:  # no code has run in the copy yet
            add_history(leg.services.config, plan.project, run, workspace)
        sandbox = Sandbox(leg.services.config, leg.folder, workspace, temp, run)
        Supervisor(leg, plan, sandbox).run_roles(message)
    if run.stop_reason not in (None, "patch_too_large"):
        try:
            leg.folder.freeze_patch(run)
        except (CodyError, OSError) as error:
            run.warn(msg("runs.only_in_copy", copy=workspace.copy, error=error))
    with contextlib.suppress(CodyError, OSError):  # `check` will say why
        run.findings = content_findings(leg.services.config, plan.project, workspace).findings


def _set_up(leg: Leg, sandbox: Sandbox) -> Shell:
    if command := sandbox.pending_setup:
        leg.note(msg("setup.running", command=command))
    try:
        return sandbox.shell(leg.is_cancelled)
    finally:
        leg.stop_if_cancelled()


class Supervisor:
    def __init__(self, leg: Leg, plan: Plan, sandbox: Sandbox) -> None:
        self.leg, self.run, self.plan, self.sandbox = leg, leg.run, plan, sandbox
        self.settings = leg.services.config.settings.worker
        self.allowlist = self.run.needs_review or self.run.read_only or not sandbox.sandboxes.worker
        self.examiner = Examiner(
            self.run,
            sandbox.workspace,
            _set_up(leg, sandbox),
            plan.gauntlet,
            self.settings.test_timeout_s,
            sandbox.temp,
        )
        self.policy = leg.folder.policy
        self.steering = Steering(leg.folder, leg.note)
        self.instructions = add_instructions(
            leg.services.config, plan.project, self.run, leg.folder, sandbox.workspace
        )

    def run_roles(self, message: str) -> None:
        run = self.run
        self._prepare()
        while True:
            role = self.plan.roles[run.stage]
            answer = self._run_role(role, message)
            if answer.questions:
                return self.leg.await_answers(answer.questions)
            message = ""
            if self.steering.is_waiting():  # it came during the checks, and is for the same role
                continue
            if run.stage + 1 < len(self.plan.roles):
                run.stage += 1
            elif not climb(self.leg, self.sandbox.workspace):
                break
        state.move(run, "finish")
        return None

    def _prepare(self) -> None:
        run, sandbox = self.run, self.sandbox
        if not self.policy.exists() or self.plan.allow_rules:
            write_policy(
                self.policy,
                self.leg.services.config,
                self.plan.project,
                copy=sandbox.workspace.copy,
                allowlist=self.allowlist,
                test_command=run.test_command,
                allow_rules=self.plan.allow_rules,
                read_only=run.read_only,
            )
        withdraw_warnings(run, "steer.wrapped_up", "context.missing_rules", "context.server_failed")
        run.mcp_servers = sorted({*run.mcp_servers, *self.plan.servers})
        run.tests_sandboxed = sandbox.sandboxes.tests
        if sandbox.dependencies.linked and not sandbox.sandboxes.worker:
            names = ", ".join(sandbox.dependencies.linked[:10])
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
        if not answer.questions and not self.run.read_only:
            passed = (
                answer.verdict == "apply"
                if answer.verdict
                else not _REJECTION.match(answer.summary)
            )
            patch_hash = self.run.patch_hash or ""
            self.run.review = Evidence(patch_hash=patch_hash, passed=passed, text=answer.summary)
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
        self.sandbox.restore()
        if self.examiner.has_checks:
            self.leg.note(
                msg("runs.running_gauntlet") if self.plan.gauntlet else msg("runs.running_tests")
            )
            self.examiner.examine()
            self.leg.stop_if_cancelled()
            self.leg.services.runs.save(run)
        if run.tests and run.is_refuted_by(run.tests):
            if lacks_a_package(run.environment, run.tests.text):
                return None  # only the user can mend that, with `cody prepare`
            return briefing.complaint("tests", feedback.failure(run, run.tests))
        # Only the last role that edits has to satisfy the gauntlet.
        others_follow = any(role.edits for role in self.plan.roles[run.stage + 1 :])
        if run.gauntlet and run.is_refuted_by(run.gauntlet) and not others_follow:
            return briefing.complaint("gauntlet", feedback.failure(run, run.gauntlet))
        return None

    def _run_worker(self, role: Role, message: str) -> Answer:
        """Start `claude` once, wait for its answer, and freeze the patch."""
        run, leg, folder = self.run, self.leg, self.leg.folder
        self.sandbox.restore()
        resumed = is_saved(folder.private, run.conversations.get(run.stage, ""))
        if resumed:
            message += "\n\n" + briefing.reading_list(run.unread_rules, folder.rules)
        else:
            task = folder.task.read_text(encoding="utf-8")
            message = f"{briefing.opening(run, role, task, folder.rules)}\n\n{message}"
        observed = leg.observer()
        observed.on_taken = self.steering.taken
        system = briefing.system_prompt(
            run, role, self.instructions, allowlist=self.allowlist, language=self.plan.language
        )
        conversation = leg.conversation(self.plan.claude, resumed=resumed)
        definitions = mcp.definitions(self.plan.servers, self.plan.project.root, folder.private)
        try:
            with leg.metering() as meter, definitions as servers:
                wrap_up = WrapUp(self.policy, meter, run.timeout)
                launch = worker_launch(
                    conversation, meter, self._workplace(servers), system, role.tools
                )
                leg.converse(
                    launch, message.strip(), observed, meter, self.steering.pending, wrap_up.watch
                )
        finally:
            self._take_evidence(observed)
        if limit := wrap_up.told_of():
            run.warn(msg(f"steer.wrapped_up_{limit}"))
        return self._take_answer(role, observed)

    def _workplace(self, servers: dict[str, Any]) -> Workplace:
        folder = self.leg.folder
        return Workplace(
            self.sandbox.workspace.copy,
            self.sandbox.env,
            folder.rules if folder.rules.exists() else None,
            hook_settings(self.policy),
            self.sandbox.worker_walls(self.plan.claude),
            skills=folder.skills if folder.skills.exists() else None,
            servers=servers,
        )

    def _take_evidence(self, observed: Observed) -> None:
        run, copy = self.run, self.sandbox.workspace.copy
        if observed.started:
            run.worker_sandboxed = observed.sandboxed
        read = {Path(copy, path).resolve() for path in observed.read_whole}
        rules = self.leg.folder.rules.resolve()
        run.rules_seen += [name for name in run.unread_rules if rules / name in read]
        for name in observed.failed_servers:
            run.warn(msg("context.server_failed", name=name))
        missing = take_missing_rules(self.policy)
        if missing and not (run.needs_review or run.read_only):
            run.warn(msg("context.missing_rules", rules="\n".join(missing[:5])))

    def _take_answer(self, role: Role, observed: Observed) -> Answer:
        answer = observed.answer()
        limit = PROMPT_LIMIT if self.run.read_only else SUMMARY_LIMIT
        summary = shortened(answer.summary if answer else observed.text, limit)
        if role.edits or self.run.read_only:
            self._keep_summary(summary, answer.title if answer else "")
        if answer is None:
            raise CutShort("no_answer", msg("runs.no_answer"))
        self._freeze(is_final=role is self.plan.roles[-1] and not answer.questions)
        return answer.model_copy(update={"summary": summary})

    def _freeze(self, *, is_final: bool) -> None:
        try:
            self.leg.folder.freeze_patch(self.run)
        except CodyError as error:
            if is_final and error.code == "patch_too_large":
                raise CutShort("patch_too_large", str(error)) from None
            raise

    def _keep_summary(self, summary: str, title: str) -> None:
        run = self.run
        run.summaries[run.stage] = summary
        if run.stage == min(run.summaries):  # later roles only tidy the first one's change
            first_line = (title.strip() or summary.strip()).partition("\n")[0]
            run.commit_title = one_line(shortened(first_line, 1_000))
        named = len(run.summaries) > 1
        run.summary = "\n\n".join(
            f"{self.plan.roles[stage].name}: {text}" if named else text
            for stage, text in sorted(run.summaries.items())
        )
