"""What every proof is given: a patch, what it is held to, and a way to run commands on it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from cody.base.config.gauntlet import Gauntlet
from cody.base.config.project import Project, ProofSettings, Suite
from cody.base.core.globs import patterns_below
from cody.base.core.text import as_text, one_line
from cody.base.messages import joined, msg
from cody.base.store.evidence import Reason, Verdict
from cody.base.store.records import Terms
from cody.gauntlet.report import SOURCE_LIMIT
from cody.gauntlet.suite import instrumented
from cody.proof.judge import Split, split_patch
from cody.proof.trees import Observation, Tree, TreeRunner
from cody.suites.executed import Watched, can_measure, watch
from cody.workspace.git.changes import FileChange
from cody.workspace.git.entries import Entry, parents
from cody.workspace.git.objects import Blobs, read_tree
from cody.workspace.patch.frozen import Patch, patch_changes

NAMES_SHOWN = 3
MOST_NAMES = 1_000


@dataclass(frozen=True)
class Criteria:
    """What a patch is held to. It comes from the user's own tree, never from the copy."""

    test_command: str | None = None
    checks: Sequence[str] = ()
    gauntlet: Gauntlet | None = None
    corrections: ProofSettings = field(default_factory=ProofSettings)
    focus: str = ""
    place: str = ""  # the folder that the commands run in, from the copy's top
    suites: Sequence[Suite] = ()
    suite: str = ""  # the path of the one that these criteria are for

    @classmethod
    def of(cls, project: Project, terms: Terms) -> Criteria:
        plain = cls(terms.test, focus=terms.focus, place=terms.place)
        if not project.trusted:
            return plain
        settings = project.settings
        return replace(
            plain,
            checks=settings.checks,
            gauntlet=settings.gauntlet,
            corrections=settings.proof,
            suites=settings.suites if terms.test == settings.test else (),
        )

    def for_paths(self, paths: Iterable[str]) -> list[Criteria]:
        """These criteria for a patch, and then one for each suite that it can affect.

        A change outside all suites runs the whole test command or, without one, every suite.
        """
        chosen = affected_suites(self.suites, [seen_from(self.place, path) for path in paths])
        if chosen is None and self.test_command:
            return [replace(self, suites=())]
        chosen = self.suites if chosen is None else chosen
        gauntlet = self.gauntlet
        if gauntlet and not gauntlet.test:
            gauntlet = gauntlet.model_copy(update={"test": self.test_command})
        rest = replace(self, test_command=None, gauntlet=gauntlet, suites=chosen)
        return [rest, *map(self._of_suite, chosen)]

    def _of_suite(self, suite: Suite) -> Criteria:
        corrections = ProofSettings.model_construct(
            judge=patterns_below(self.corrections.judge, suite.path),
            source=patterns_below(self.corrections.source, suite.path),
        )
        place = posixpath.join(self.place, suite.path)
        return Criteria(suite.test, corrections=corrections, place=place, suite=suite.path)

    @property
    def gauntlet_runs_tests(self) -> bool:
        """Whether one run of the tests serves both the gauntlet and the comparison."""
        return bool(self.gauntlet and not (self.gauntlet.test and self.test_command))

    @property
    def test_line(self) -> str | None:
        """The command as it is run on every tree."""
        if not (self.gauntlet and self.gauntlet_runs_tests):
            return self.test_command
        command = self.gauntlet.test or self.test_command
        return command and instrumented(command, self.gauntlet)

    @property
    def commands(self) -> list[str]:
        gates = self.gauntlet.command_lines() if self.gauntlet else []
        return [
            *filter(None, [self.test_command]),
            *(it.test for it in self.suites),
            *self.checks,
            *gates,
        ]


def affected_suites(suites: Sequence[Suite], paths: Sequence[str]) -> Sequence[Suite] | None:
    """Those that hold a path, or need one that does. None if a path is in no suite's reach."""
    folders = {folder for suite in suites for folder in (suite.path, *suite.needs)}
    touched = [folders.intersection([path, *parents(path)]) for path in paths]
    if not (touched and all(touched)):
        return None
    reached = set[str]().union(*touched)
    for _ in suites:
        reached |= {suite.path for suite in suites if reached.intersection(suite.needs)}
    return [suite for suite in suites if suite.path in reached]


def seen_from(place: str, path: str) -> str:
    """A path from the copy's top, as a command in that folder would name it."""
    return posixpath.relpath(f"/{path}", f"/{place}") if place else path


def from_top(place: str, path: str) -> str:
    return posixpath.normpath(f"{place}/{path}") if place else path


def changes_from(place: str, changes: Iterable[FileChange]) -> list[FileChange]:
    return [
        replace(
            it,
            path=seen_from(place, it.path),
            renamed_from=it.renamed_from and seen_from(place, it.renamed_from),
        )
        for it in changes
    ]


@dataclass(frozen=True)
class Subject:
    """Its changes and its split have their paths from the folder in which the commands run."""

    patch: Patch  # the one that the runner's workspace has stored
    criteria: Criteria
    runner: TreeRunner
    only_for_faults: bool = False  # a landing asks whether anything broke, and no more

    @cached_property
    def changes(self) -> list[FileChange]:
        return changes_from(self.criteria.place, patch_changes(self.runner.workspace, self.patch))

    @property
    def own_source(self) -> list[FileChange]:
        """The changed source that these tests answer for: a suite, only for its own folder."""
        source = (it for it in self.changes if it.path in self.split.source)
        return [it for it in source if not (self.criteria.suite and it.path.startswith("../"))]

    def tree_with(self, paths: Iterable[str]) -> Tree:
        return Tree(self.patch, {from_top(self.criteria.place, path) for path in paths})

    @cached_property
    def split(self) -> Split:
        criteria = self.criteria
        return split_patch(
            [seen_from(criteria.place, path) for path in self.patch.paths],
            criteria.commands,
            criteria.corrections,
            read=self.text_at_start,
            changes=self.changes,
            test_names=self.tests_at_start,
        )

    @property
    def start(self) -> Tree:
        return Tree(self.patch, ())

    @property
    def patched(self) -> Tree:
        return Tree(self.patch, self.patch.paths)

    @property
    def with_old_judge(self) -> Tree:
        return self.tree_with(self.split.source)

    @property
    def with_old_source(self) -> Tree:
        return self.tree_with(self.split.judge)

    @cached_property
    def tests_at_start(self) -> list[str]:
        if not (line := self.criteria.test_line):
            return []
        result = self.runner.confirm(self.start, line).result
        return [*result.passes, *result.failed]

    @cached_property
    def watched(self) -> list[Watched]:
        """The changed lines of source whose running the tests are to record."""
        files = (
            watch(it.path, it.after, [number for number, _ in it.added_lines()])
            for it in ([] if self.only_for_faults else self.own_source)
            if it.after and can_measure(it.path)
        )
        return [file for file in files if file.lines]

    def observe_tests(self, tree: Tree) -> Observation:
        """Run the tests on a tree. A failure that the start does not have is confirmed."""
        line = self.criteria.test_line or ""
        start = self.runner.confirm(self.start, line).result
        seen = self.runner.observe(tree, line, self.watched if tree == self.patched else ())
        return seen if seen.result.fails_only_as(start) else self.runner.confirm(tree, line)

    def text_at_start(self, path: str) -> str | None:
        workspace = self.runner.workspace
        entry = self._start_files.get(from_top(self.criteria.place, path))
        if not entry or entry.size > SOURCE_LIMIT:
            return None
        blobs = Blobs(workspace.folder)
        blobs.fetch(workspace.start.record, [entry])
        return as_text(blobs.path(entry).read_bytes())

    @cached_property
    def _start_files(self) -> dict[str, Entry]:
        start = self.runner.workspace.start
        return read_tree(start.record, start.commit)


def reason(
    code: str, verdict: Verdict | None, names: Sequence[str] = (), **fields: object
) -> Reason:
    """A reason in the words that `messages/proof.py` has for its code."""
    shown = [one_line(name, 120) for name in names[:NAMES_SHOWN]]
    if len(names) > NAMES_SHOWN:
        shown.append(msg("result.and_more", n=len(names) - NAMES_SHOWN))
    if names:
        fields["names"] = joined(", ", shown)
    message = msg(f"proof.{code.replace('-', '_')}", **fields)
    return Reason(code=code, verdict=verdict, message=message, names=[*names[:MOST_NAMES]])
