"""Proves a run's patch in its copy, and keeps the evidence in its record."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from cody.config.project import load_project
from cody.config.user import Config
from cody.proof.check import content_findings
from cody.proof.prove import PROOFS, prove, prove_judge
from cody.proof.subject import Criteria, Subject
from cody.proof.tests import prove_tests
from cody.proof.trees import Baselines, TreeRunner
from cody.runs.sandbox import Sandbox
from cody.store.evidence import Baseline
from cody.store.records import Run
from cody.workspace.patch import load_patch, restore_copy


def tree_runner(config: Config, sandbox: Sandbox, should_stop: Callable[[], object]) -> TreeRunner:
    """Make the copy ready for commands, with what is known of its start already."""
    workspace, shell = sandbox.workspace, sandbox.shell(should_stop)
    restore_copy(workspace)  # before any worker sees a copy whose test was killed
    return TreeRunner(
        workspace,
        shell,
        sandbox.temp,
        config.settings.worker.test_timeout_s,
        sandbox.restore,
        Baselines.of(workspace.folder).for_start(workspace.start.commit),
    )


def prove_run(run: Run, criteria: Criteria, runner: TreeRunner) -> None:
    """Replace the run's evidence. A proof that was cancelled has not failed, and leaves none."""
    subject = Subject(load_patch(runner.workspace), criteria, runner)
    evidence = prove(subject, PROOFS if subject.patch.changes else (prove_judge, prove_tests))
    run.void_evidence()
    if not runner.shell.should_stop():
        run.evidence = evidence
        keep_baseline(run, subject)


def keep_baseline(run: Run, subject: Subject) -> None:
    subject.runner.save_baselines()
    if subject.criteria.test_line and not subject.runner.shell.should_stop():
        seen = subject.observe_tests(subject.start)
        run.baseline = Baseline(
            start=subject.runner.workspace.start.commit,
            command=run.test_command or "",
            result=replace(seen.result, passes=(), skipped=()),
            text=seen.text,
        )


def prove_again(config: Config, run: Run, sandbox: Sandbox) -> None:
    """Prove a patch whose start, command or dependencies have changed. No worker takes part."""
    project = load_project(sandbox.workspace.root, config.folders)
    runner = tree_runner(config, sandbox, lambda: False)
    run.tests_sandboxed = sandbox.backend is not None
    prove_run(run, Criteria.of(project, run.test_command, run.focus), runner)
    run.findings = content_findings(config, project, sandbox.workspace).findings
