"""Merges a series of patches in the landing's scratch copy, and has the result proved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from cody.base.config.project import Project, load_project
from cody.base.config.user import Config
from cody.base.core.faults import fault_point
from cody.base.core.findings import Finding
from cody.base.messages import msg
from cody.base.store.evidence import Evidence
from cody.base.store.records import Terms
from cody.landing.candidates import Candidate
from cody.landing.outcome import LandOptions
from cody.proof.check import content_findings
from cody.proof.prove import prove
from cody.proof.subject import Criteria, Subject
from cody.proof.trees import Baselines, Observation, Tree, TreeRunner
from cody.runs.folder import RunFolder
from cody.runs.plan import copy_options
from cody.runs.proving import sandbox_for, tree_runner
from cody.workspace.copy.create import Workspace, create_workspace
from cody.workspace.copy.stack import Stacker
from cody.workspace.git.objects import Blobs
from cody.workspace.patch.frozen import Patch, load_patch, reset_copy, store_patch

Series = Sequence[Candidate]


def merge_tester(
    config: Config, folder: RunFolder, temp: Path, series: Series, options: LandOptions
) -> MergeTester:
    """Copy the project as it is now."""
    project = load_project(Path(series[0].run.root), config.folders)
    options.on_progress(msg("land.merging", n=len(series)))
    workspace = create_workspace(project.root, folder.path, copy_options(config, project))
    layers = [candidate.layer for candidate in series]
    stacker = Stacker.on_start(project.root, workspace.start, Blobs(folder.path), layers)
    return MergeTester(config, project, workspace, stacker, temp, series, options)


@dataclass
class MergeTester:
    """Each check runs at most once on each tree."""

    config: Config
    project: Project
    workspace: Workspace
    stacker: Stacker
    _temp: Path
    _candidates: Series
    _options: LandOptions
    _stored: tuple[Candidate, ...] | None = None
    _evidence: dict[tuple[tuple[Candidate, ...], str], list[Evidence]] = field(default_factory=dict)
    _observed: dict[tuple[str, str], Observation] = field(default_factory=dict)
    _announced: set[tuple[tuple[Candidate, ...], str]] = field(default_factory=set)

    @property
    def trees_tested(self) -> int:
        return len({series for series, _ in self._announced})

    def patch(self, series: Series) -> Patch:
        """Store the series, which is known to merge, as the landing's patch."""
        if self._stored != tuple(series):
            stack = self.stacker.base
            for candidate in series:
                stack = self.stacker.put(stack, candidate.layer).stack
            store_patch(self.workspace, *self.stacker.sides(stack), [])
            self._stored = tuple(series)
        return load_patch(self.workspace)

    def findings(self, series: Series) -> list[Finding]:
        """What the content rules and the guards have against the merged patch."""
        self.patch(series)
        return content_findings(self.config, self.project, self.workspace).findings

    def criteria(self, series: Series) -> list[Criteria]:
        """One for each test command of these runs. The first also has the checks and the gates."""
        commands = [*dict.fromkeys(filter(None, (it.run.terms.test for it in series)))]
        whole, others = Criteria.of(self.project, commands[0] if commands else None), commands[1:]
        only_tests = [replace(whole, test_command=it, checks=(), gauntlet=None) for it in others]
        return [whole, *only_tests] if whole.commands or whole.gauntlet else []

    def evidence(self, series: Series, criteria: Criteria) -> list[Evidence]:
        """Prove the merged series, once."""
        key = (tuple(series), repr(criteria))
        if key not in self._evidence:
            runner = self._runner(series, criteria)
            subject = Subject(self.patch(series), criteria, runner, only_for_faults=True)
            self._evidence[key] = self._prove(subject)
            fault_point("land.tested")
        return self._evidence[key]

    def result(self, series: Series, criteria: Criteria) -> Observation | None:
        """What the tests showed when the series was proved."""
        patch = self.patch(series)
        return self._observed.get((Tree(patch, patch.paths).key, criteria.test_line or ""))

    def _prove(self, subject: Subject) -> list[Evidence]:
        """A run's own baseline spares one of today's tree, as long as nothing speaks against it."""
        key = ("", subject.criteria.test_line or "")
        known = self._nearest_baselines(key[1])
        if key in self._observed or not (known and subject.patch.changes):
            return prove(subject)
        self._observed[key] = known.observed[key[1]]
        evidence = prove(subject)
        if known.start == self.workspace.start.commit:
            return evidence
        del self._observed[key]
        is_clean = all(it.passed and not it.expectations for it in evidence)
        return evidence if is_clean else prove(replace(subject))

    def _nearest_baselines(self, command: str) -> Baselines | None:
        kept = (Baselines.of(self.workspace.folder.parent / it.run.id) for it in self._candidates)
        known = (it for it in kept if command in it.observed)
        return min(known, key=lambda it: it.start != self.workspace.start.commit, default=None)

    def _runner(self, series: Series, criteria: Criteria) -> TreeRunner:
        """On the copy, which is then the start plus the series and no more."""
        owners = (it.run for it in self._candidates if is_held_to(it, criteria))
        terms = Terms(test=criteria.test_command, setup=next(owners).terms.setup)
        # `setup` has the network, so it sees only the patches that the user has allowed it.
        if allowed := with_parents(series, [it for it in series if it.may_set_up]):
            terms = terms.model_copy(update={"setup_patch": self.patch(allowed).hash})
            self._open(allowed, terms)
        on_run = partial(self._announce, series)
        return replace(self._open(series, terms), observed=self._observed, on_run=on_run)

    def _open(self, series: Series, terms: Terms) -> TreeRunner:
        reset_copy(self.workspace, self.patch(series))
        sandbox = sandbox_for(self.config, self.project, terms, self.workspace, self._temp)
        return tree_runner(sandbox, lambda: False)

    def _announce(self, series: Series, tree: Tree, what: str) -> None:
        tested = tuple(series) if tree.paths else ()
        if (tested, what) not in self._announced:
            self._announced.add((tested, what))
            news = "land.testing" if tested else "land.testing_tree"
            self._options.on_progress(msg(news, n=len(tested), what=what))


def is_held_to(candidate: Candidate, criteria: Criteria) -> bool:
    return criteria.test_command in (None, candidate.run.terms.test)


def with_parents(series: Series, chosen: Series) -> Series:
    """The chosen patches of a series, and those that they build on."""
    parents = {name for candidate in chosen for name in candidate.run.terms.parent_legs}
    return [it for it in series if it in chosen or it.run.id in parents]
