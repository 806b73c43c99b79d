"""Runs each role of a leg in turn, and sends the worker back while cody's checks fail."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any

from cody.core.errors import CodyError
from cody.core.files import PROMPT_LIMIT
from cody.core.text import one_line
from cody.messages import msg
from cody.proof import feedback
from cody.proof.check import content_findings
from cody.proof.subject import Criteria, Subject
from cody.proof.trees import TreeRunner
from cody.proof.trial import names_folder, try_out
from cody.runs import briefing, state
from cody.runs.context import add_history, add_instructions, withdraw_warnings
from cody.runs.escalation import climb
from cody.runs.leg import CutShort, Leg
from cody.runs.log import shortened
from cody.runs.plan import Plan
from cody.runs.proving import keep_baseline, prove_run, tree_runner
from cody.runs.reviewing import REVIEW_SHARE, review_of
from cody.runs.roles import Role
from cody.runs.sandbox import Sandbox
from cody.runs.setup import lacks_a_package
from cody.runs.steering import Steering
from cody.runs.wrap_up import WrapUp
from cody.store.evidence import Review
from cody.store.records import Question
from cody.worker import mcp
from cody.worker.launch import Workplace, is_saved, worker_launch
from cody.worker.policy import hook_settings, limit_shell, take_missing_rules, write_policy
from cody.worker.stream import Answer, Observed
from cody.workspace.copy import Workspace
from cody.workspace.patch import load_patch, reset_copy

SUMMARY_LIMIT = 20_000  # characters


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


def _set_up(leg: Leg, sandbox: Sandbox) -> TreeRunner:
    if command := sandbox.pending_setup:
        leg.note(msg("setup.running", command=command))
    try:
        return tree_runner(leg.services.config, sandbox, leg.is_cancelled)
    finally:
        leg.stop_if_cancelled()


class Supervisor:
    def __init__(self, leg: Leg, plan: Plan, sandbox: Sandbox) -> None:
        self.leg, self.run, self.plan, self.sandbox = leg, leg.run, plan, sandbox
        self.settings = leg.services.config.settings.worker
        self.allowlist = self.run.needs_review or self.run.read_only or not sandbox.backend
        self.runner = _set_up(leg, sandbox)
        self.criteria = Criteria.of(plan.project, self.run.test_command, self.run.focus)
        self.policy = leg.folder.policy
        self.steering = Steering(leg.folder, leg.note)
        self.instructions = add_instructions(
            leg.services.config, plan.project, self.run, leg.folder, sandbox.workspace
        )

    def run_roles(self, message: str) -> None:
        run = self.run
        self._prepare()
        has_heard_findings = False
        while True:
            answer = self._run_role(self.plan.roles[run.stage], message)
            if answer.questions:
                return self.leg.await_answers(answer.questions)
            message = ""
            if self.steering.is_waiting():  # it came during the checks, and is for the same role
                continue
            if run.stage + 1 < len(self.plan.roles):
                run.stage += 1
                continue
            if self._is_review_due() and self.review().passed is False and not has_heard_findings:
                has_heard_findings = True
                if questions := self._send_findings_back():
                    return self.leg.await_answers(questions)
            if not self.steering.is_waiting() and not climb(self.leg, self.sandbox.workspace):
                break
        state.move(run, "finish")
        return None

    def _is_review_due(self) -> bool:
        run = self.run
        is_reviewed = any(
            it.patch_hash == run.patch_hash for it in run.reviews if it.passed is not None
        )
        return bool(run.wants_review and run.files and not run.refutations and not is_reviewed)

    def review(self) -> Review:
        """Have the independent reviewer judge the patch, with all that is left of the budget."""
        self.leg.note(msg("proof.reviewing"))
        self.leg.keep_back(0)
        try:
            review = review_of(self.run, self._run_worker(self.plan.reviewer, "", apart=True))
        except CutShort as cut:
            if cut.why in ("cancelled", "unmetered", "unguarded"):
                raise
            review = Review(patch_hash=self.run.patch_hash or "", passed=None, text=str(cut))
        self.run.reviews.append(review)
        self.leg.services.runs.save(self.run)
        return review

    def _send_findings_back(self) -> list[Question]:
        """Give the last role that edits one round. What it changes is proved and reviewed anew."""
        run = self.run
        self.leg.note(msg("proof.sending_findings"))
        self.leg.keep_back(REVIEW_SHARE)
        role = self.plan.roles[run.stage]
        if not role.edits or not (answer := self._try_round(role, briefing.findings(run))):
            return []
        answer = self._until_checks_pass(role, answer)
        if not answer.questions and self._is_review_due():
            self.review()
        return answer.questions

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
        run.tests_sandboxed = run.worker_sandboxed = sandbox.backend is not None
        if sandbox.dependencies.linked and not sandbox.backend:
            names = ", ".join(sandbox.dependencies.linked[:10])
            run.warn(msg("runs.shared_writable", names=names))
        if run.wants_review:
            self.leg.keep_back(REVIEW_SHARE)
        if (run.test_command or self.criteria.checks) and run.leg == 1 and not run.read_only:
            self._try_out()

    def _try_out(self) -> None:
        run, workspace = self.run, self.sandbox.workspace
        self.leg.note(msg("runs.trying_tests"))
        if not self.runner.shell.confinement and names_folder(
            run.test_command or "", workspace.root
        ):
            run.warn(msg("suites.names_original"))
        subject = Subject(load_patch(workspace), self.criteria, self.runner)
        try_out(subject)
        keep_baseline(run, subject)

    def _run_role(self, role: Role, message: str) -> Answer:
        if role.name:
            self.leg.note(msg("runs.role", role=role.name))
        answer = self._run_worker(role, message)
        if role.edits:
            return self._until_checks_pass(role, answer)
        if not answer.questions and not self.run.read_only:
            self.run.reviews.append(review_of(self.run, answer))
        return answer

    def _until_checks_pass(self, role: Role, answer: Answer) -> Answer:
        for rounds_left in range(self.settings.fix_rounds, -1, -1):
            if answer.questions or not (failure := self._examine()) or not rounds_left:
                break
            self.leg.note(msg("runs.sending_back"))
            if not (later := self._try_round(role, failure)):
                break
            answer = later
        return answer

    def _try_round(self, role: Role, complaint: str) -> Answer | None:
        """Send the worker back. None if it has neither changed the patch nor asked anything."""
        run, examined = self.run, self.run.patch_hash
        try:
            answer = self._run_worker(role, complaint)
        except CutShort as cut:
            ends_run = (
                cut.why == "cancelled" if run.review_passed is False else state.is_a_stop(cut.why)
            )
            if ends_run or self.leg.folder.freeze_patch(run).hash != examined:
                raise
            run.warn(msg("runs.could_not_go_on", cause=cut))
            return None
        return answer if answer.questions or run.patch_hash != examined else None

    def _examine(self) -> str | None:
        """Prove the patch, and return what to tell the worker if it fails."""
        run = self.run
        self.sandbox.restore()
        if self.criteria.commands or self.criteria.gauntlet:
            has_gates = self.criteria.gauntlet is not None
            self.leg.note(msg("runs.running_gauntlet") if has_gates else msg("runs.running_tests"))
        prove_run(run, self.criteria, self.runner)
        self.leg.stop_if_cancelled()
        self.leg.services.runs.save(run)
        failed = {evidence.kind: evidence for evidence in run.refutations}
        if "tests" in failed and lacks_a_package(run.environment, failed["tests"].text):
            return None  # only the user can mend that, with `cody prepare`
        # Only the last role that edits has to satisfy the gauntlet.
        if "tests" in failed or any(role.edits for role in self.plan.roles[run.stage + 1 :]):
            failed.pop("gauntlet", None)
        outputs = "\n\n".join(feedback.failure(run, evidence) for evidence in failed.values())
        return briefing.complaint(" and the ".join(failed), outputs) if failed else None

    def _run_worker(self, role: Role, message: str, *, apart: bool = False) -> Answer:
        """Start `claude` once, and wait for its answer. One that is `apart` is never resumed."""
        run, leg, folder = self.run, self.leg, self.leg.folder
        self.sandbox.restore()
        resumed = not apart and is_saved(folder.private, run.conversations.get(run.stage, ""))
        if resumed:
            message += "\n\n" + briefing.reading_list(run.unread_rules, folder.rules)
        else:
            task = folder.task.read_text(encoding="utf-8")
            message = f"{briefing.opening(run, role, task, folder.rules)}\n\n{message}"
        observed = leg.observer()
        observed.on_taken = self.steering.taken
        steers = None if apart else self.steering.pending
        system = briefing.system_prompt(
            run, role, self.instructions, allowlist=self.allowlist, language=self.plan.language
        )
        conversation = leg.conversation(self.plan.claude, resumed=resumed, apart=apart)
        limit_shell(self.policy, role.shell)
        definitions = mcp.definitions(self.plan.servers, self.plan.project.root, folder.private)
        try:
            with leg.metering() as meter, definitions as servers:
                wrap_up = WrapUp(self.policy, meter, run.timeout)
                launch = worker_launch(
                    conversation, meter, self._workplace(servers), system, role.tools
                )
                leg.converse(launch, message.strip(), observed, meter, steers, wrap_up.watch)
        finally:
            self._take_evidence(observed)
            if not role.edits:  # whatever its commands wrote is no part of the patch
                reset_copy(self.sandbox.workspace, load_patch(self.sandbox.workspace))
        if limit := wrap_up.told_of():
            run.warn(msg(f"steer.wrapped_up_{limit}"))
        return self._take_answer(role, observed)

    def _workplace(self, servers: dict[str, Any]) -> Workplace:
        folder = self.leg.folder
        return Workplace(
            self.sandbox.workspace.copy,
            self.sandbox.temp,
            self.sandbox.env,
            folder.rules if folder.rules.exists() else None,
            hook_settings(self.policy),
            self.sandbox.confinement(),
            self.sandbox.limits,
            readable=self.sandbox.readable_folders,
            skills=folder.skills if folder.skills.exists() else None,
            servers=servers,
        )

    def _take_evidence(self, observed: Observed) -> None:
        run, copy = self.run, self.sandbox.workspace.copy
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
        if role.edits:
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
