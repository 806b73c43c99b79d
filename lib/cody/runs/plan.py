"""Everything that can be found wrong with a task before anything is held."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cody.checks.check import needs_review
from cody.config.gauntlet import Gauntlet
from cody.config.project import PROJECT_FILE, Project, load_project
from cody.config.tiers import tier_named
from cody.config.user import Config
from cody.core.errors import CodyError
from cody.core.text import folded
from cody.policy.layers import policy_of
from cody.runs.orders import Task
from cody.runs.roles import Role, load_roles
from cody.runs.rule_files import project_instructions
from cody.runs.sandbox import available_sandboxes
from cody.store.records import Run
from cody.worker.claude import find_claude
from cody.workspace.listing import find_root


@dataclass(frozen=True)
class Plan:
    """Read from the user's own tree and config, never from the worker's copy."""

    project: Project
    roles: list[Role]
    instructions: dict[str, str]
    claude: Path

    @property
    def gauntlet(self) -> Gauntlet | None:
        return trusted_gauntlet(self.project)


def trusted_gauntlet(project: Project) -> Gauntlet | None:
    return project.settings.gauntlet if project.trusted else None


def plan_leg(config: Config, run: Run) -> Plan:
    available_sandboxes(config)
    project = load_project(Path(run.root), config.folders)
    roles = load_roles(run.roles, project, config.folders)
    instructions = project_instructions(project.root, run.started_in)
    return Plan(project, roles, instructions, find_claude(config))


def plan_run(config: Config, task: Task) -> tuple[Run, Plan]:
    folder = Path(task.repo).resolve()
    if not folder.is_dir():
        raise CodyError(f"{task.repo} is not a folder. Check --repo.")
    root = find_root(folder)
    run = task.new_run()
    run.root, run.project, run.roles = str(root), run.project or root.name, task.roles
    run.started_in = folder.relative_to(root).as_posix() if root in folder.parents else ""
    _choose_terms(run, task, config)
    known = [folded(name) for name in config.settings.projects]
    if task.project and known and folded(task.project) not in known:
        run.warn(f"The config has no [projects.{run.project}], so no rule files were added for it.")
    plan = plan_leg(config, run)
    _choose_tests(run, task, plan.project)
    policy_of(config, plan.project)  # a rule file that does not load is a fault of the config
    return run, plan


def _choose_terms(run: Run, task: Task, config: Config) -> None:
    run.tier = task.tier or config.settings.worker.tier
    tier = tier_named(config, run.tier)
    run.model = config.priced_model(task.model or tier.model)
    run.effort = task.effort or tier.effort
    run.budget = task.budget or tier.budget
    run.timeout = task.timeout or config.settings.worker.timeout_s


def _choose_tests(run: Run, task: Task, project: Project) -> None:
    run.test_command = (task.test or "").strip() or project.test
    ignored = project.settings.gauntlet or (project.settings.test and not run.test_command)
    if ignored and not project.trusted:
        run.warn(f"The commands of {PROJECT_FILE} did not run. Allow them with `cody trust`.")
    if needs_review(run) and not run.test_command:
        fix = "run `cody trust`" if project.settings.test else f"set `test` in {PROJECT_FILE}"
        raise CodyError(f"Tier {run.tier} needs a test command. Pass --test, or {fix}.")


@dataclass(frozen=True)
class CopyOptions:
    records: Path
    limit_mb: float
    share: list[str]
    keep_out: list[Path]


def copy_options(config: Config, project: Project) -> CopyOptions:
    mine, theirs = config.settings.copying, project.settings.copying
    limit = mine.limit_mb
    if "limit_mb" in theirs.model_fields_set:
        limit = theirs.limit_mb if project.trusted else min(limit, theirs.limit_mb)
    folders = config.folders
    own = [config.key_file, Path(folders.state), Path(folders.config)]
    return CopyOptions(Path(folders.repositories), limit, [*mine.share, *theirs.share], own)
