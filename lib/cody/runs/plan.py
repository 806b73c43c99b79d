"""Everything that can be found wrong with a task before anything is held."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cody.config.mcp import Server
from cody.config.project import Project, load_project
from cody.config.tiers import tier_named
from cody.config.user import Config
from cody.config.work import EFFORTS
from cody.core.errors import CodyError
from cody.core.text import folded
from cody.messages import msg
from cody.policy.layers import policy_of
from cody.policy.model import Rule
from cody.proof.check import accepts_old_failures
from cody.runs.context import chosen_language, trusted_servers
from cody.runs.escalation import choose_ladder
from cody.runs.orders import Task
from cody.runs.roles import Role, load_reviewer, load_roles
from cody.runs.sandbox import chosen_backend
from cody.runs.versions import require_recent_claude, require_recent_git
from cody.store.records import Run
from cody.worker.claude import find_claude
from cody.worker.instructions import require_readable
from cody.worker.managed import refuse_overrides
from cody.worker.policy import users_allow_rules
from cody.workspace.copy import CopyOptions
from cody.workspace.listing import find_root


@dataclass(frozen=True)
class Plan:
    """Read from the user's own tree and config, never from the worker's copy."""

    project: Project
    roles: list[Role]
    reviewer: Role
    claude: Path
    servers: dict[str, Server]
    allow_rules: list[Rule]
    language: str | None  # None where the user has not chosen one


def plan_leg(config: Config, run: Run) -> Plan:
    chosen_backend(config)
    refuse_overrides(needs_hooks=True)
    project = load_project(Path(run.root), config.folders)
    roles = load_roles(run.roles, project, config.folders)
    require_readable(project.root, run.started_in)
    claude, state = find_claude(config), Path(config.folders.state)
    require_recent_claude(claude, state)
    require_recent_git(state)
    return Plan(
        project,
        [role.for_reading() for role in roles] if run.read_only else roles,
        load_reviewer(project, config.folders) if run.wants_review else Role(),
        claude,
        trusted_servers(config, project, run),
        [] if run.needs_review else users_allow_rules(config),
        chosen_language(config),
    )


def plan_run(config: Config, task: Task) -> tuple[Run, Plan]:
    folder = Path(task.repo).resolve()
    if not folder.is_dir():
        raise CodyError(msg("runs.not_a_folder", path=task.repo))
    root = find_root(folder)
    run = task.new_run()
    run.root, run.project, run.roles = str(root), run.project or root.name, task.roles
    run.started_in = folder.relative_to(root).as_posix() if root in folder.parents else ""
    _choose_terms(run, task, config)
    known = [folded(name) for name in config.settings.projects]
    if task.project and known and folded(task.project) not in known:
        run.warn(msg("runs.unknown_project", name=run.project))
    plan = plan_leg(config, run)
    if not run.read_only:
        _choose_tests(run, task, plan.project)
    _choose_setup(run, task, plan.project)
    if task.escalate:
        choose_ladder(run, task, config)
    run.focus = task.focus
    run.accept_old_failures = task.accept_old_failures or accepts_old_failures(config, plan.project)
    policy_of(config, plan.project)  # a rule file that does not load is a fault of the config
    return run, plan


def _choose_terms(run: Run, task: Task, config: Config) -> None:
    run.tier = (task.tier or config.settings.worker.tier).upper()
    tier = tier_named(config, run.tier)
    run.model = config.priced_model(task.model or tier.model)
    run.effort = known_effort(task.effort or tier.effort)
    run.budget = task.budget or tier.budget
    run.read_only = task.read_only
    run.wants_review = bool(task.review) and not task.read_only
    run.timeout = task.timeout or config.settings.worker.timeout_s


def known_effort(effort: str) -> str:
    if effort.lower() not in EFFORTS:
        raise CodyError(msg("runs.unknown_effort", efforts=", ".join(EFFORTS)), wrong_call=True)
    return effort.lower()


def _choose_setup(run: Run, task: Task, project: Project) -> None:
    run.environment.given_setup = (task.setup or "").strip() or None
    if project.settings.model_fields_set & {"setup", "sandbox"} and not project.trusted:
        run.warn(msg("setup.untrusted"))


def _choose_tests(run: Run, task: Task, project: Project) -> None:
    run.test_command = (task.test or "").strip() or project.test
    settings = project.settings
    ignored = settings.gauntlet or settings.checks or (settings.test and not run.test_command)
    if ignored and not project.trusted:
        run.warn(msg("runs.untrusted"))
    if run.needs_review and not run.test_command:
        fix = msg("runs.fix_trust") if project.settings.test else msg("runs.fix_set_test")
        raise CodyError(msg("runs.needs_tests", tier=run.tier, fix=fix), code="needs_tests")


def copy_options(config: Config, project: Project) -> CopyOptions:
    mine, theirs = config.settings.copying, project.settings.copying
    limit = mine.limit_mb
    if "limit_mb" in theirs.model_fields_set:
        limit = theirs.limit_mb if project.trusted else min(limit, theirs.limit_mb)
    folders = config.folders
    own = [config.key_file, Path(folders.state), Path(folders.config)]
    opened = [*mine.open_encrypted, *(theirs.open_encrypted if project.trusted else ())]
    return CopyOptions(Path(folders.repositories), limit, [*mine.share, *theirs.share], own, opened)
