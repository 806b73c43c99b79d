"""A run from top to bottom: hold, copy, prepare, baseline, then work and prove, and settle.

It knows a `Worker`, a list of proofs and a sandbox, and nothing of any worker's program.
"""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from cody.base.core import clock
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.files import write_atomically
from cody.base.core.secrets import mask
from cody.base.messages import msg
from cody.base.store.evidence import Review
from cody.base.store.records import Question, Run
from cody.environment.sandbox import Sandbox
from cody.environment.setup import lacks_a_package
from cody.proof.subject import Criteria, Subject, from_top
from cody.proof.trees import TreeRunner
from cody.proof.trial import names_folder
from cody.runs import briefing, proving, state
from cody.runs.baselines import take_or_share
from cody.runs.context import add_history, hand_over, required_rules, withdraw_warnings
from cody.runs.escalation import escalate
from cody.runs.folder import record_patch
from cody.runs.leg import Leg, settle
from cody.runs.orders import Task, Watcher
from cody.runs.packages import lock_packages, may_install_unasked
from cody.runs.parents import build_on, start_layers
from cody.runs.plan import Plan, copy_options
from cody.runs.reviewing import REVIEW_SHARE, is_review_due, review_of
from cody.runs.roles import Role
from cody.runs.services import Services
from cody.runs.turns import Turns, prepare_turns
from cody.workers.protocol import Answer, CutShort
from cody.workspace.copy.create import Workspace, create_workspace
from cody.workspace.patch.frozen import empty_patch, load_patch


def carry_out(services: Services, task: Task, run: Run, plan: Plan, watcher: Watcher) -> Run:
    """Do a planned task, and return its run once that is settled."""
    build_on(services.runs, run, task.on)
    rules = required_rules(services.config, run.terms.project)
    run.amend(rule_files=list(rules))
    leg = Leg(services, run, watcher)
    with leg.folder.owned():
        if queued := services.runs.get(run.id):
            state.require(queued, "start")  # under the lock, so that a task starts only once
            run.created_at = queued.created_at
        if plan.is_metered:
            leg.hold(task.urgency)
        leg.begin("start")
        try:
            workspace = _copy(leg, plan, briefing.with_context(task.text, task.context), rules)
        except (Exception, KeyboardInterrupt) as error:
            leg.stop_for(error)
            settle(services, run)
            leg.folder.remove()
            raise
        watcher.on_begun(run)
        work_on_copy(leg, plan, workspace)
        return end_leg(leg)


def _copy(leg: Leg, plan: Plan, task: str, rules: dict[str, str]) -> Workspace:
    """Fill the run's folder with the task, the rule files and a copy of the project."""
    folder = leg.folder
    folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(folder.task, mask(task).encode(errors="replace"))
    hand_over(rules, folder.rules)
    leg.note(msg("runs.copying"))
    options = copy_options(leg.services.config, plan.project, leg.run.terms)
    parents = start_layers(leg.services, leg.run)
    workspace = create_workspace(Path(leg.run.root), folder.path, options, parents)
    leg.run.withheld = list(workspace.encrypted)
    record_patch(leg.run, empty_patch(workspace))
    return workspace


def work_on_copy(leg: Leg, plan: Plan, workspace: Workspace, message: str = "") -> None:
    """Do one leg's work, and leave the outcome in its run. The patch so far is always kept."""
    run, config = leg.run, leg.services.config
    with leg.ending_on_error(), leg.folder.temp() as temp:
        if run.progress.leg == 1:  # no code has run in the copy yet
            add_history(config, plan.project, run, workspace)
        flow = prepare(leg, plan, workspace, temp)
        if run.progress.leg == 1:
            flow.take_baseline()
        if questions := flow.work(message):
            leg.await_answers(questions)
        else:
            state.move(run, "finish")
    if run.progress.stop_reason not in (None, "patch_too_large"):
        try:
            leg.folder.freeze_patch(run)
        except (CodyError, OSError) as error:
            run.warn(msg("runs.only_in_copy", copy=workspace.copy, error=error))
    with contextlib.suppress(CodyError, OSError):  # `check` will say why
        proving.check_content(config, plan.project, run, workspace)


def prepare(leg: Leg, plan: Plan, workspace: Workspace, temp: Path) -> Flow:
    """Give the copy its dependencies, and the worker its instructions and its guard."""
    terms = leg.run.terms
    sandbox = proving.sandbox_for(leg.services.config, plan.project, terms, workspace, temp)
    runner = _install(leg, sandbox)
    criteria = Criteria(place=terms.place) if terms.read_only else Criteria.of(plan.project, terms)
    return Flow(leg, leg.run, plan, prepare_turns(leg, plan, sandbox), criteria, runner)


def _install(leg: Leg, sandbox: Sandbox) -> TreeRunner:
    proving.note_sandbox(leg.run, sandbox)
    if command := sandbox.pending_setup:
        leg.note(msg("setup.running", command=command))
    try:
        runner = proving.tree_runner(sandbox, leg.while_waiting)
    finally:
        leg.stop_if_cancelled()
    proving.note_sandbox(leg.run, sandbox)
    return runner


@dataclass
class Flow:
    leg: Leg
    run: Run
    plan: Plan
    turns: Turns
    criteria: Criteria
    runner: TreeRunner

    def take_baseline(self) -> None:
        """Run the tests and checks on the start, and stop at no cost if they cannot run here."""
        criteria, workspace = self.criteria, self.runner.workspace
        if criteria.suites:  # one shows whether they can run; the others wait until they are needed
            criteria = criteria.for_paths([from_top(criteria.place, criteria.suites[0].path)])[1]
        if not (criteria.test_command or criteria.checks):
            return
        command = criteria.test_command or ""
        self.leg.note(msg("runs.trying_tests"))
        if not self.runner.shell.confinement and names_folder(command, workspace.root):
            self.run.warn(msg("suites.names_original"))
        subject = Subject(load_patch(workspace), criteria, self.runner.at(criteria.place))
        take_or_share(subject, self.turns.sandbox, is_queued=self.run.terms.was_queued)
        proving.keep_baseline(self.run, subject)

    def work(self, message: str) -> list[Question]:
        """Give each role its turn, then the reviewer. Returns the questions that stop the work."""
        progress, has_heard_findings = self.run.progress, False
        while True:
            self._keep_back_for_review()
            if questions := self._play(self.plan.roles[progress.stage], message).questions:
                return questions
            message = ""
            if self.turns.steering.is_waiting():  # a steering message came during the checks
                continue
            if progress.stage + 1 < len(self.plan.roles):
                progress.stage += 1
                continue
            if is_review_due(self.run) and self.review().passed is False and not has_heard_findings:
                has_heard_findings = True
                if questions := self._send_findings_back():
                    return questions
            if self.turns.steering.is_waiting():  # or during the review
                continue
            if not escalate(self.leg, self.runner.workspace):
                return []

    def _keep_back_for_review(self) -> None:
        is_paid = self.run.terms.review and self.plan.can(self.plan.reviewer).metered
        self.leg.keep_back(REVIEW_SHARE if is_paid else 0)

    def _play(self, role: Role, message: str) -> Answer:
        if role.name:
            self.leg.note(msg("runs.role", role=role.name))
        answer = self.turns.take(role, message)
        if role.edits:
            return self._mend_until_proved(role, answer)
        if not answer.questions and not self.run.terms.read_only:
            proving.add_review(self.run, review_of(self.run, answer))
        return answer

    def _mend_until_proved(self, role: Role, answer: Answer) -> Answer:
        """Send the worker back while its patch fails, for as many rounds as the config allows."""
        for rounds_left in range(self.leg.services.config.settings.worker.fix_rounds, -1, -1):
            if answer.questions or not (complaint := self._prove()) or not rounds_left:
                break
            self.leg.note(msg("runs.sending_back"))
            if not (later := self._send_back(role, complaint)):
                break
            answer = later
        return answer

    def _prove(self) -> str | None:
        """Prove the patch, and return what to tell the worker if it fails."""
        run, criteria = self.run, self.criteria
        if complaint := self._provide_packages():
            return complaint
        if criteria.gauntlet or criteria.commands:
            self.leg.note(
                msg("runs.running_gauntlet" if criteria.gauntlet else "runs.running_tests")
            )
        proving.prove_run(run, criteria, self.runner, self.plan.proofs)
        fault_point("proof.made")
        self.leg.stop_if_cancelled()
        self.leg.services.runs.save(run)
        return self._complaint()

    def _complaint(self) -> str | None:
        run, failed = self.run, self.run.refutations
        tests = [it for it in failed if it.kind == "tests"]
        if any(lacks_a_package(run.progress.environment, it.text) for it in tests):
            return None  # only the user can mend that, with `cody prepare`
        # Only the last role that edits has to satisfy the gauntlet.
        if tests or any(it.edits for it in self.plan.roles[run.progress.stage + 1 :]):
            failed = [it for it in failed if it.kind != "gauntlet"]
        return briefing.complaint(run, failed) if failed else None

    def _provide_packages(self) -> str | None:
        """Lock the packages that the patch names, and install them if that was allowed ahead."""
        run, sandbox = self.run, self.turns.sandbox
        self.leg.start_clock()
        withdraw_warnings(run, "setup.not_locked")
        try:
            lock_packages(run, sandbox, self.leg.while_waiting)
        except CodyError as error:
            self.leg.stop_if_cancelled()
            run.void_evidence()
            run.warn(msg("setup.not_locked", error=error))
            return briefing.NOT_LOCKED.format(error=error)
        proving.note_sandbox(run, sandbox)
        if may_install_unasked(run, sandbox):
            sandbox = proving.with_new_packages(run, self.plan.project, sandbox)
            self.runner = _install(self.leg, sandbox)
            self.turns = replace(self.turns, sandbox=sandbox)
        return None

    def _send_back(self, role: Role, complaint: str) -> Answer | None:
        """One more turn. None if the worker has neither changed the patch nor asked anything."""
        run, proved = self.run, self.run.patch_hash
        try:
            answer = self.turns.take(role, complaint)
        except CutShort as cut:
            # A patch that only its reviewer rejects is finished work, whatever limit comes now.
            is_a_stop = state.is_a_stop(cut.why) if run.refutations else cut.why == "cancelled"
            if is_a_stop or self.leg.folder.freeze_patch(run).hash != proved:
                raise
            run.warn(msg("runs.could_not_go_on", cause=cut))
            return None
        return answer if answer.questions or run.patch_hash != proved else None

    def review(self) -> Review:
        """Have the independent reviewer judge the patch, with all that is left of the budget."""
        self.leg.note(msg("proof.reviewing"))
        self.leg.keep_back(0)
        try:
            review = review_of(self.run, self.turns.take(self.plan.reviewer, "", apart=True))
        except CutShort as cut:
            if cut.why in ("cancelled", "unmetered", "unguarded"):
                raise
            review = Review(patch_hash=self.run.patch_hash or "", passed=None, text=str(cut))
        fault_point("review.given")
        proving.add_review(self.run, review)
        self.leg.services.runs.save(self.run)
        return review

    def _send_findings_back(self) -> list[Question]:
        """Give the last role one round. What it changes is proved and reviewed anew."""
        self.leg.note(msg("proof.sending_findings"))
        self._keep_back_for_review()
        role = self.plan.roles[self.run.progress.stage]
        if not role.edits or not (answer := self._send_back(role, briefing.findings(self.run))):
            return []
        answer = self._mend_until_proved(role, answer)
        if not answer.questions and is_review_due(self.run):
            self.review()
        return answer.questions


def end_leg(leg: Leg) -> Run:
    """Save the outcome, drop the copy and settle. Those who wait for the run wait for all three."""
    leg.run.ended_at = clock.now()
    leg.folder.mark_as_closing()
    leg.services.runs.save(leg.run)
    leg.folder.drop_idle_copy()
    return settle(leg.services, leg.run)
