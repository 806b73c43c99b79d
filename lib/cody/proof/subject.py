"""What every proof is given: a patch, what it is held to, and a way to run commands on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cody.base.config.gauntlet import Gauntlet
from cody.base.config.project import Project, ProofSettings
from cody.base.core.text import as_text, one_line
from cody.base.messages import joined, msg
from cody.base.store.evidence import Reason, Verdict
from cody.gauntlet.report import SOURCE_LIMIT
from cody.gauntlet.suite import instrumented
from cody.proof.judge import Split, split_patch
from cody.proof.trees import Observation, Tree, TreeRunner
from cody.suites.executed import Watched, can_measure, watch
from cody.workspace.git.changes import FileChange
from cody.workspace.git.entries import Entry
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

    @classmethod
    def of(cls, project: Project, test_command: str | None, focus: str = "") -> Criteria:
        if not project.trusted:
            return cls(test_command, focus=focus)
        settings = project.settings
        return cls(test_command, settings.checks, settings.gauntlet, settings.proof, focus)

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
        return [*filter(None, [self.test_command]), *self.checks, *gates]


@dataclass(frozen=True)
class Subject:
    patch: Patch  # the one that the runner's workspace has stored
    criteria: Criteria
    runner: TreeRunner
    only_for_faults: bool = False  # a landing asks whether anything broke, and no more

    @cached_property
    def changes(self) -> list[FileChange]:
        return patch_changes(self.runner.workspace, self.patch)

    @cached_property
    def split(self) -> Split:
        criteria = self.criteria
        return split_patch(
            self.patch.paths,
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
        return Tree(self.patch, self.split.source)

    @property
    def with_old_source(self) -> Tree:
        return Tree(self.patch, self.split.judge)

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
            for it in ([] if self.only_for_faults else self.changes)
            if it.after and it.path in self.split.source and can_measure(it.path)
        )
        return [file for file in files if file.lines]

    def observe_tests(self, tree: Tree) -> Observation:
        """Run the tests on a tree. A failure that the start does not have is confirmed."""
        line = self.criteria.test_line or ""
        start = self.runner.confirm(self.start, line).result
        seen = self.runner.observe(tree, line, self.watched if tree == self.patched else ())
        return seen if seen.result.fails_only_as(start) else self.runner.confirm(tree, line)

    def text_at_start(self, path: str) -> str | None:
        entry, workspace = self._start_files.get(path), self.runner.workspace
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
