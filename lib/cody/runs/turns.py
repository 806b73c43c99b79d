"""Gives a role its turn: writes its brief, starts its worker, and freezes what it has changed."""

from __future__ import annotations

from dataclasses import dataclass, replace

from cody.base.config.tiers import tier_named
from cody.base.core.errors import CodyError
from cody.base.core.files import PROMPT_LIMIT
from cody.base.core.text import one_line
from cody.base.messages import msg
from cody.environment.sandbox import Sandbox
from cody.runs import briefing
from cody.runs.context import add_instructions, withdraw_warnings
from cody.runs.inbox import Steering
from cody.runs.leg import Leg
from cody.runs.log import shortened
from cody.runs.pauses import pause
from cody.runs.plan import Plan
from cody.runs.proving import note_sandbox
from cody.runs.roles import Role
from cody.workers.instructions import Instructions
from cody.workers.policy import limit_shell, take_missing_rules, write_policy
from cody.workers.protocol import Answer, Brief, CutShort, Place, Turn
from cody.workspace.patch.frozen import load_patch, reset_copy

SUMMARY_LIMIT = 20_000  # characters


def prepare_turns(leg: Leg, plan: Plan, sandbox: Sandbox) -> Turns:
    """Write the guard's policy and hand over the instructions."""
    run, config, workspace = leg.run, leg.services.config, sandbox.workspace
    has_allowlist = run.has_strict_tier or run.terms.read_only or not sandbox.backend
    instructions = add_instructions(config, plan.project, run, leg.folder, workspace)
    if not leg.folder.policy.exists() or plan.allow_rules:
        write_policy(
            leg.folder.policy,
            config,
            plan.project,
            copy=workspace.copy,
            place=workspace.place,
            allowlist=has_allowlist,
            test_command=run.terms.test,
            allow_rules=plan.allow_rules,
            read_only=run.terms.read_only,
        )
    withdraw_warnings(run, "steer.wrapped_up", "context.missing_rules", "context.server_failed")
    _note_extensions(leg, plan)
    run.progress.worker_sandboxed = sandbox.backend is not None
    if sandbox.dependencies.linked and not sandbox.backend:
        run.warn(msg("runs.shared_writable", names=", ".join(sandbox.dependencies.linked[:10])))
    return Turns(leg, plan, sandbox, instructions, Steering(leg.folder, leg.note), has_allowlist)


def _note_extensions(leg: Leg, plan: Plan) -> None:
    progress = leg.run.progress
    for role in plan.roles:
        if plan.can(role).has_extensions:
            progress.mcp_servers = sorted({*progress.mcp_servers, *plan.servers})
        elif plan.servers or leg.folder.skills.exists():
            leg.run.warn(msg("worker.no_extensions", name=role.worker))


@dataclass(frozen=True)
class Turns:
    leg: Leg
    plan: Plan
    sandbox: Sandbox
    instructions: Instructions
    steering: Steering
    has_allowlist: bool

    def take(self, role: Role, message: str, *, apart: bool = False) -> Answer:
        """Raises CutShort without an answer. A turn that is `apart` is in no conversation."""
        leg, workspace = self.leg, self.sandbox.workspace
        self.sandbox.prepare_worker()
        limit_shell(leg.folder.policy, role.shell)
        brief = self._brief(role, message, apart=apart)
        with leg.supervising(is_resumable=not apart) as supervision:
            if not apart:
                steering = self.steering
                supervision = replace(
                    supervision, messages=steering.pending, on_taken=steering.taken
                )
            turn = self.plan.workers[role.worker].turn(brief, self._place(), supervision)
        if turn.paused_until:
            pause(leg.services.folders, role.worker, turn.paused_until)
        if not role.edits:  # whatever its commands wrote is no part of the patch
            reset_copy(workspace, load_patch(workspace))
        self._note_reads(role, turn)
        leg.take_notes(turn)
        return self._answer(role, turn)

    def _brief(self, role: Role, message: str, *, apart: bool) -> Brief:
        run, folder = self.leg.run, self.leg.folder
        resume = None if apart else run.progress.conversations.get(run.progress.stage)
        worker, rules = self.plan.workers[role.worker], run.unread_rules
        if not (resume and worker.can_resume(folder.private, resume)):
            task, resume = folder.task.read_text(encoding="utf-8"), None
            message, rules = (
                f"{briefing.opening(run, role, task)}\n\n{message}",
                run.terms.rule_files,
            )
        system = briefing.system_prompt(
            run, role, self.instructions, allowlist=self.has_allowlist, language=self.plan.language
        )
        if worker.abilities.proves_reads:
            message = f"{briefing.reading_list(rules, folder.rules)}\n\n{message}"
        else:
            system += f"\n\n{briefing.rule_texts(run.terms.rule_files, folder.rules)}"
        brief = self.leg.brief(system.strip(), message.strip(), resume, role.tools)
        return replace(brief, model=self._model(role))

    def _model(self, role: Role) -> str:
        """The run's is that of its first worker. Another has the tier's, or else its own."""
        terms, config = self.leg.run.terms, self.leg.services.config
        if role.worker == self.plan.roles[0].worker:
            return terms.model
        if self.plan.can(role).metered:
            return config.priced_model(tier_named(config, terms.tier or "").model)
        return ""

    def _place(self) -> Place:
        folder, sandbox = self.leg.folder, self.sandbox
        return Place(
            root=sandbox.workspace.root,
            copy=sandbox.workspace.copy,
            cwd=sandbox.workspace.cwd,
            private=folder.private,
            temp=sandbox.temp,
            policy=folder.policy,
            env=sandbox.env,
            confinement=sandbox.confinement(),
            limits=sandbox.limits,
            readable=[it for it in (folder.rules, *sandbox.opened.read) if it.is_dir()],
            skills=folder.skills if folder.skills.exists() else None,
            servers=self.plan.servers,
        )

    def _note_reads(self, role: Role, turn: Turn) -> None:
        run, rules = self.leg.run, self.leg.folder.rules.resolve()
        run.progress.rules_seen += [it for it in run.unread_rules if rules / it in turn.read_whole]
        if (
            run.unread_rules
            and (role.edits or run.terms.read_only)
            and not self.plan.can(role).proves_reads
        ):
            run.progress.rules_seen, run.progress.rules_handed = [*run.terms.rule_files], True
        missing = take_missing_rules(self.leg.folder.policy)
        if missing and not (run.has_strict_tier or run.terms.read_only):
            run.warn(msg("context.missing_rules", rules="\n".join(missing[:5])))

    def _answer(self, role: Role, turn: Turn) -> Answer:
        answer, is_read_only = turn.answer, self.leg.run.terms.read_only
        limit = PROMPT_LIMIT if is_read_only else SUMMARY_LIMIT
        summary = shortened(answer.summary if answer else turn.text, limit)
        if role.edits or is_read_only:
            self._keep_summary(summary, answer.title if answer else "")
        if answer is None:
            raise CutShort("no_answer", msg("runs.no_answer"))
        if role.edits:
            self._freeze(is_final=role is self.plan.roles[-1] and not answer.questions)
        return answer.model_copy(update={"summary": summary})

    def _freeze(self, *, is_final: bool) -> None:
        try:
            self.leg.folder.freeze_patch(self.leg.run)
        except CodyError as error:
            if is_final and error.code == "patch_too_large":
                raise CutShort("patch_too_large", str(error)) from None
            raise
        note_sandbox(self.leg.run, self.sandbox)  # the patch may have changed what `setup` reads

    def _keep_summary(self, summary: str, title: str) -> None:
        progress = self.leg.run.progress
        progress.summaries[progress.stage] = summary
        if progress.stage == min(progress.summaries):  # later roles only tidy the first's change
            first_line = (title.strip() or summary.strip()).partition("\n")[0]
            progress.commit_title = one_line(shortened(first_line, 1_000))
        named = len(progress.summaries) > 1
        progress.summary = "\n\n".join(
            f"{self.plan.roles[stage].name}: {text}" if named else text
            for stage, text in sorted(progress.summaries.items())
        )
