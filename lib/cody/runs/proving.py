"""Proves a run's patch in its copy, and keeps the evidence in its record."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from cody.base.config.project import Project, load_project, setup_command
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.messages import msg
from cody.base.store.evidence import Baseline, Review
from cody.base.store.records import Run, Terms
from cody.environment.sandbox import Needs, Sandbox, open_sandbox
from cody.proof.check import content_findings
from cody.proof.prove import PROOFS, Proof, prove, prove_judge
from cody.proof.subject import Criteria, Subject
from cody.proof.tests import prove_tests
from cody.proof.trees import BASELINES, Baselines, TreeRunner
from cody.runs.packages import allow_setup, lock_packages, may_install_unasked
from cody.workspace.copy.create import Workspace
from cody.workspace.patch.frozen import load_patch, restore_copy


def sandbox_for(
    config: Config, project: Project, terms: Terms, workspace: Workspace, temp: Path
) -> Sandbox:
    """The sandbox in which a run's commands are to run. A read-only run has none to run."""
    commands, setup = (
        Criteria.of(project, terms).commands,
        terms.setup or setup_command(config, project),
    )
    needs = Needs(commands, setup, terms.setup_patch, terms.setup_inputs)
    return open_sandbox(config, project, workspace, temp, Needs() if terms.read_only else needs)


def with_new_packages(run: Run, project: Project, sandbox: Sandbox) -> Sandbox:
    """The sandbox in which `setup` will install what the patch names."""
    workspace = sandbox.workspace
    allow_setup(run, workspace, sandbox.needs.setup)
    (workspace.folder / BASELINES).unlink(missing_ok=True)  # they were for other dependencies
    return sandbox_for(sandbox.config, project, run.terms, workspace, sandbox.temp)


def tree_runner(sandbox: Sandbox, should_stop: Callable[[], object]) -> TreeRunner:
    """Make the copy ready for commands, with what is known of its start already."""
    workspace, shell = sandbox.workspace, sandbox.prepare(should_stop)
    restore_copy(workspace)  # before any worker sees a copy whose test was killed
    return TreeRunner(
        workspace,
        shell,
        sandbox.temp,
        sandbox.config.settings.worker.test_timeout_s,
        sandbox.restore,
        Baselines.of(workspace.folder).for_start(workspace.start.commit),
    )


def prove_run(
    run: Run, criteria: Criteria, runner: TreeRunner, proofs: Sequence[Proof] = PROOFS
) -> None:
    """Replace the run's evidence. A proof that was cancelled has not failed, and leaves none."""
    patch = load_patch(runner.workspace)
    subjects = [Subject(patch, it, runner.at(it.place)) for it in criteria.for_paths(patch.paths)]
    if not patch.changes:
        subjects, proofs = subjects[:1], (prove_judge, prove_tests)
    evidence = [found for subject in subjects for found in prove(subject, proofs)]
    run.void_evidence()
    if not runner.shell.should_stop():
        run.observe(evidence=evidence)
        keep_baseline(run, subjects[0])


def keep_baseline(run: Run, subject: Subject) -> None:
    subject.runner.save_baselines()
    if subject.criteria.test_line and not subject.runner.shell.should_stop():
        seen = subject.observe_tests(subject.start)
        baseline = Baseline(
            start=subject.runner.workspace.start.commit,
            command=run.terms.test or "",
            result=replace(seen.result, passes=(), skipped=()),
            text=seen.text,
        )
        run.observe(baseline=baseline)


def note_sandbox(run: Run, sandbox: Sandbox) -> None:
    run.progress.environment = sandbox.described()
    run.progress.tests_sandboxed = sandbox.backend is not None


def check_content(config: Config, project: Project, run: Run, workspace: Workspace) -> None:
    run.observe(findings=content_findings(config, project, workspace).findings)


def add_review(run: Run, review: Review) -> None:
    run.observe(reviews=[*run.proof.reviews, review])


def prove_again(config: Config, run: Run, workspace: Workspace, temp: Path) -> None:
    """Prove a patch whose start, command or dependencies have changed. No worker takes part."""
    project = load_project(Path(run.project_root), config.folders)
    sandbox = sandbox_for(config, project, run.terms, workspace, temp)
    try:
        lock_packages(run, sandbox, lambda: False)
    except CodyError as error:
        run.warn(msg("setup.not_locked", error=error))
    if may_install_unasked(run, sandbox):
        sandbox = with_new_packages(run, project, sandbox)
    runner = tree_runner(sandbox, lambda: False)
    note_sandbox(run, sandbox)
    prove_run(run, Criteria.of(project, run.terms), runner)
    check_content(config, project, run, workspace)
