"""Everything that can be found wrong with a task before anything is held."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cody.base.config.mcp import Server
from cody.base.config.project import Project, load_project
from cody.base.config.tiers import tier_named
from cody.base.config.user import Config
from cody.base.config.work import EFFORTS
from cody.base.core.errors import CodyError
from cody.base.core.text import folded
from cody.base.messages import msg
from cody.base.store.records import Run, Terms
from cody.environment.sandbox import chosen_backend
from cody.guards.layers import policy_of
from cody.guards.model import Rule
from cody.proof.check import accepts_old_failures
from cody.proof.prove import PROOFS, Proof
from cody.runs.context import chosen_language, trusted_servers
from cody.runs.escalation import choose_ladder
from cody.runs.log import shortened
from cody.runs.orders import Task
from cody.runs.roles import Role, load_reviewer, load_roles, reviewer_named_in
from cody.workers.instructions import require_readable
from cody.workers.known import ready_worker
from cody.workers.policy import users_allow_rules
from cody.workers.protocol import Abilities, Worker
from cody.workers.versions import require_recent_git
from cody.workspace.copy.create import CopyOptions
from cody.workspace.copy.selection import included_in_worktrees
from cody.workspace.git.listing import copied_root, find_root


@dataclass(frozen=True)
class Plan:
    """Read from the user's own tree and config, never from the worker's copy."""

    project: Project
    roles: list[Role]
    reviewer: Role
    workers: dict[str, Worker]  # by name
    servers: dict[str, Server]
    allow_rules: list[Rule]
    language: str | None  # None where the user has not chosen one
    proofs: Sequence[Proof] = PROOFS

    def can(self, role: Role) -> Abilities:
        return self.workers[role.worker].abilities

    @property
    def unmetered(self) -> list[str]:
        return [name for name, worker in self.workers.items() if not worker.abilities.metered]

    @property
    def is_metered(self) -> bool:
        """Whether any of its work is paid from the credit."""
        return len(self.unmetered) < len(self.workers)


def project_of(run: Run, config: Config) -> Project:
    return load_project(Path(run.project_root), config.folders)


def plan_leg(config: Config, run: Run) -> Plan:
    chosen_backend(config)
    require_recent_git(Path(config.folders.state))
    project, terms = project_of(run, config), run.terms
    roles = load_roles(terms.roles, project, config.folders, terms.worker)
    reviewer = Role(worker=roles[0].worker)
    if terms.review:
        reviewer = load_reviewer(project, config.folders, terms.reviewer or terms.worker)
    require_readable(Path(run.root), terms.started_in)
    return Plan(
        project=project,
        roles=[role.for_reading() for role in roles] if terms.read_only else roles,
        reviewer=reviewer,
        workers={
            name: ready_worker(name, config)
            for name in dict.fromkeys(it.worker for it in (*roles, reviewer))
        },
        servers=trusted_servers(config, project, run),
        allow_rules=[] if run.has_strict_tier else users_allow_rules(config),
        language=chosen_language(config),
    )


def plan_run(config: Config, task: Task) -> tuple[Run, Plan]:
    folder = Path(task.repo).resolve()
    if not folder.is_dir():
        raise CodyError(msg("runs.not_a_folder", path=task.repo))
    project = load_project(find_root(folder), config.folders)
    root = copied_root(project.root)
    places = {"place": _below(root, project.root), "started_in": _below(root, folder)}
    run = task.new_run(**_settled(task, config, project), **places)
    run.root = str(root)
    for warning in _warnings(run, task, config, project):
        run.warn(warning)
    plan = plan_leg(config, run)
    if run.has_strict_tier and not (run.terms.test or task.read_only):
        fix = msg("runs.fix_trust") if project.settings.test else msg("runs.fix_set_test")
        raise CodyError(msg("runs.needs_tests", tier=run.terms.tier, fix=fix), code="needs_tests")
    _settle_workers(run, task, plan, config)
    if task.escalate:
        choose_ladder(run, task, config)
    policy_of(config, project)  # a rule file that does not load is a fault of the config
    return run, plan


def _settle_workers(run: Run, task: Task, plan: Plan, config: Config) -> None:
    """The model and the budget are those of the credit only where the credit pays."""
    if task.escalate and plan.unmetered:
        raise CodyError(msg("worker.cannot_escalate", name=plan.unmetered[0]), wrong_call=True)
    is_priced = plan.can(plan.roles[0]).metered
    run.amend(
        model=config.priced_model(run.terms.model) if is_priced else task.model,
        budget=run.terms.budget if plan.is_metered else 0,
        unmetered=plan.unmetered,
        steerable=all(plan.can(role).steerable for role in plan.roles),
    )


def _below(root: Path, folder: Path) -> str:
    return folder.relative_to(root).as_posix() if root in folder.parents else ""


def _settled(task: Task, config: Config, project: Project) -> dict[str, object]:
    """The options that the task leaves to its tier, to the project and to the config."""
    name = (task.tier or config.settings.worker.tier).upper()
    tier, root = tier_named(config, name), project.root
    return {
        "tier": name,
        "model": task.model or tier.model,
        "worker": task.worker.strip().lower(),
        "effort": known_effort(task.effort or tier.effort),
        "budget": task.budget or tier.budget,
        "timeout": task.timeout or config.settings.worker.timeout_s,
        "project": shortened(task.project, 200) or root.name,
        "on": [],  # until `build_on` has found them
        **_for_checks(task, config, project),
    }


def _for_checks(task: Task, config: Config, project: Project) -> dict[str, object]:
    if task.read_only:
        return {"test": None, "review": False}
    return {
        "test": (task.test or "").strip() or project.test,
        "reviewer": reviewer_named_in(task.roles),
        "review": bool(reviewer_named_in(task.roles)) or task.review,
        "setup": (task.setup or "").strip() or None,
        "accept_old_failures": task.accept_old_failures or accepts_old_failures(config, project),
    }


def _warnings(run: Run, task: Task, config: Config, project: Project) -> Iterator[str]:
    known, settings = [folded(name) for name in config.settings.projects], project.settings
    if task.project and known and folded(task.project) not in known:
        yield msg("runs.unknown_project", name=run.terms.project)
    if project.trusted:
        return
    ignored: list[object] = [settings.gauntlet, settings.checks, settings.suites]
    ignored.append(settings.test and not run.terms.test)
    if any(ignored) and not task.read_only:
        yield msg("runs.untrusted")
    if settings.model_fields_set & {"setup", "sandbox"}:
        yield msg("setup.untrusted")


def known_effort(effort: str) -> str:
    if effort.lower() not in EFFORTS:
        raise CodyError(msg("runs.unknown_effort", efforts=", ".join(EFFORTS)), wrong_call=True)
    return effort.lower()


def copy_options(config: Config, project: Project, terms: Terms) -> CopyOptions:
    mine, theirs = config.settings.copying, project.settings.copying
    limit = mine.limit_mb
    if "limit_mb" in theirs.model_fields_set:
        limit = theirs.limit_mb if project.trusted else min(limit, theirs.limit_mb)
    folders = config.folders
    own = [config.key_file, Path(folders.state), Path(folders.config)]
    shared = [*mine.share, *theirs.share]
    if terms.place:
        shared += included_in_worktrees(project.root)
    opened = [*mine.open_encrypted, *(theirs.open_encrypted if project.trusted else ())]
    return CopyOptions(
        records=Path(folders.repositories),
        limit_mb=limit,
        share=[_from_top(terms.place, pattern) for pattern in shared],
        keep_out=own,
        open_encrypted=[_from_top(terms.place, pattern) for pattern in opened],
        place=terms.place,
        branch=terms.added_on,
    )


def _from_top(place: str, pattern: str) -> str:
    """A pattern of the project's, as a .gitignore at the repository's top would have it."""
    if not place:
        return pattern
    negation, rest = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    rest = rest.replace("\\", "/").removeprefix("./")
    depth = "" if "/" in rest.rstrip("/") else "**/"
    return f"{negation}/{place}/{depth}{rest.removeprefix('/')}"
