"""Merges a series of patches in the landing's scratch copy, and has the result proved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from cody.base.config.project import Project
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.faults import fault_point
from cody.base.core.findings import Finding
from cody.base.messages import msg
from cody.base.store.evidence import Evidence
from cody.base.store.records import Terms
from cody.environment.locks import DependencyChanges
from cody.environment.sandbox import Sandbox
from cody.environment.setup import patched_inputs
from cody.landing.candidates import Candidate
from cody.landing.outcome import LandOptions
from cody.proof.check import content_findings
from cody.proof.prove import prove
from cody.proof.subject import Criteria, Subject
from cody.proof.trees import Baselines, Observation, Tree, TreeRunner, placed
from cody.runs.folder import RunFolder
from cody.runs.plan import copy_options, project_of
from cody.runs.proving import sandbox_for, tree_runner
from cody.workspace.copy.create import Workspace, create_workspace
from cody.workspace.copy.manifests import is_manifest
from cody.workspace.copy.stack import Stack, Stacker
from cody.workspace.git.objects import Blobs
from cody.workspace.git.stored import listed
from cody.workspace.patch.frozen import Patch, load_patch, reset_copy, store_patch

Series = Sequence[Candidate]


def merge_tester(
    config: Config, folder: RunFolder, temp: Path, series: Series, options: LandOptions
) -> MergeTester:
    """Copy the project as it is now."""
    first = series[0]
    root, terms = Path(first.run.root), Terms(place=first.run.terms.place, added_on=first.branch)
    projects = {it.run.terms.place: project_of(it.run, config) for it in series}
    options.on_progress(msg("land.merging", n=len(series)))
    each = [copy_options(config, it, Terms(place=place)) for place, it in projects.items()]
    copying = replace(
        copy_options(config, projects[terms.place], terms),
        share=[pattern for it in each for pattern in it.share],
        open_encrypted=[pattern for it in each for pattern in it.open_encrypted],
    )
    workspace = create_workspace(root, folder.path, copying)
    layers = [candidate.layer for candidate in series]
    stacker = Stacker.on_start(root, workspace.start, Blobs(folder.path), layers, relocks=True)
    return MergeTester(config, projects, workspace, stacker, temp, series, options)


@dataclass
class MergeTester:
    """Each check runs at most once on each tree."""

    config: Config
    projects: dict[str, Project]  # by place
    workspace: Workspace
    stacker: Stacker
    _temp: Path
    _candidates: Series
    _options: LandOptions
    lock_errors: dict[tuple[Candidate, ...], str] = field(default_factory=dict)
    _locked: dict[tuple[Candidate, ...], Patch] = field(default_factory=dict)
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
            self._store(stack, series)
            self._stored = tuple(series)
        return load_patch(self.workspace)

    def _store(self, stack: Stack, series: Series) -> None:
        """Where several patches have changed a lock file, it is locked again."""
        if locked := self._locked.get(tuple(series)):
            store_patch(self.workspace, dict(locked.before), dict(locked.after), [])
            return
        patch = store_patch(self.workspace, *self.stacker.sides(stack), [])
        if not stack.stale_locks:
            return
        self._options.on_progress(msg("land.locking", paths=listed(sorted(stack.stale_locks))))
        changes = DependencyChanges(self.workspace, patch)
        is_allowed = changes.are_plain or all(map(_is_vouched_for, series))
        try:
            if not is_allowed or not stack.stale_locks <= {lock.path for lock in changes.locks}:
                raise CodyError(msg("land.cannot_lock", paths=listed(sorted(stack.stale_locks))))
            reset_copy(self.workspace, patch)
            for lock in changes.locks:
                self._sandbox(Terms(place=self.workspace.place)).lock(lock, lambda: False)
        except CodyError as error:
            self.lock_errors[tuple(series)] = str(error)
        self._locked[tuple(series)] = load_patch(self.workspace)

    def findings(self, series: Series) -> list[Finding]:
        """What the content rules and the guards have against the merged patch."""
        self.patch(series)
        if error := self.lock_errors.get(tuple(series)):
            return [Finding(rule="not-locked", message=error)]
        found = (
            content_findings(self.config, project, replace(self.workspace, place=place)).findings
            for place, project in self.projects.items()
        )
        return [finding for findings in found for finding in findings]

    def criteria(self, series: Series) -> list[Criteria]:
        """One for each test command of these runs. A project's first has its checks and gates."""
        found: dict[tuple[str, str | None], Criteria] = {}
        every = [it for candidate in series for it in self._criteria_of(candidate)]
        for it in sorted(every, key=lambda it: it.test_command is None):
            is_first = all(place != it.place for place, _ in found)
            own = it if is_first else replace(it, checks=(), gauntlet=None)
            found.setdefault((it.place, it.test_command), replace(own, suites=(), focus=""))
        return [it for it in found.values() if it.commands or it.gauntlet]

    def is_held_to(self, candidate: Candidate, criteria: Criteria) -> bool:
        own = [it for it in self._criteria_of(candidate) if it.place == criteria.place]
        return any(criteria.test_command in (None, it.test_command) for it in own)

    def _criteria_of(self, candidate: Candidate) -> list[Criteria]:
        terms = candidate.run.terms
        return Criteria.of(self.projects[terms.place], terms).for_paths(candidate.layer.paths)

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
        return self._observed.get(
            (Tree(patch, patch.paths).key, placed(criteria.test_line or "", criteria.place))
        )

    def _prove(self, subject: Subject) -> list[Evidence]:
        """A run's own baseline spares one of today's tree, as long as nothing speaks against it."""
        key = ("", placed(subject.criteria.test_line or "", subject.criteria.place))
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
        owners = [it.run.terms for it in self._candidates if self.is_held_to(it, criteria)]
        installing = (it.run.terms.setup for it in series if it.may_install)
        setup = owners[0].setup or next(filter(None, installing), None)
        terms = Terms(test=criteria.test_command, setup=setup, place=owners[0].place)
        # `setup` has the network, so it sees only the patches that the user has allowed it.
        chosen = [it for it in series if it.may_set_up or it.may_install]
        if allowed := with_parents(series, chosen):
            terms = self._allowing(allowed, terms, is_whole=all(it.may_set_up for it in chosen))
            self._open(allowed, terms)
        runner = self._open(series, terms).at(criteria.place)
        return replace(runner, observed=self._observed, on_run=partial(self._announce, series))

    def _allowing(self, allowed: Series, terms: Terms, *, is_whole: bool) -> Terms:
        patch = self.patch(allowed)
        if is_whole:
            return terms.model_copy(update={"setup_patch": patch.hash})
        sandbox = self._sandbox(terms)
        inputs = patched_inputs(sandbox.workspace, sandbox.needs.setup or "")
        return terms.model_copy(update={"setup_inputs": inputs})

    def _open(self, series: Series, terms: Terms) -> TreeRunner:
        reset_copy(self.workspace, self.patch(series))
        return tree_runner(self._sandbox(terms), lambda: False)

    def _sandbox(self, terms: Terms) -> Sandbox:
        workspace = replace(self.workspace, place=terms.place)
        return sandbox_for(self.config, self.projects[terms.place], terms, workspace, self._temp)

    def _announce(self, series: Series, tree: Tree, what: str) -> None:
        tested = tuple(series) if tree.paths else ()
        if (tested, what) not in self._announced:
            self._announced.add((tested, what))
            news = "land.testing" if tested else "land.testing_tree"
            self._options.on_progress(msg(news, n=len(tested), what=what))


def _is_vouched_for(candidate: Candidate) -> bool:
    """Whether the user has let a tool with the network see its manifests, if it changes any."""
    is_allowed = candidate.may_set_up or candidate.may_install
    return is_allowed or not any(map(is_manifest, candidate.layer.paths))


def with_parents(series: Series, chosen: Series) -> Series:
    """The chosen patches of a series, and those that they build on."""
    parents = {name for candidate in chosen for name in candidate.run.terms.parent_legs}
    return [it for it in series if it in chosen or it.run.id in parents]
