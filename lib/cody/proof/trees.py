"""Runs commands on the start, on the patch, or on a part of it, and remembers what they showed."""

from __future__ import annotations

import contextlib
import json
import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cody.base.core.files import write_atomically
from cody.base.core.suites import SuiteResult
from cody.base.core.text import colourless
from cody.base.messages import joined, msg
from cody.base.store.evidence import Record, StoredText
from cody.confine.closed import closed_paths
from cody.confine.shell import Shell
from cody.confine.variables import own_folders
from cody.suites.executed import Watched
from cody.suites.printed import finding_lines
from cody.suites.running import SuiteRun, run_suite
from cody.workspace.copy.create import Workspace
from cody.workspace.copy.removal import temporary_folder
from cody.workspace.git.entries import is_plain_file
from cody.workspace.patch.frozen import Patch, under_test

OUTPUT_KEPT = 12_000  # characters, from the end
BASELINES = "baselines.json"  # in a run's folder


class Observation(Record):
    """What one command showed on one tree."""

    result: SuiteResult
    exit_code: int | None
    text: StoredText
    hints: list[StoredText] = []  # what of cody's own doing may have failed it
    findings: list[str] = []  # the lines of a failing command that name a file
    unexecuted: dict[str, list[int]] = {}
    flaky: tuple[str, ...] = ()
    runs: int = 1
    seconds: float = 0


@dataclass(frozen=True)
class Tree:
    """The start, plus these paths of a patch."""

    patch: Patch
    paths: Collection[str]

    @property
    def key(self) -> str:
        """The same for the same files, and empty for the start alone."""
        entries = [(path, self.patch.after.get(path)) for path in sorted(self.paths)]
        return json.dumps(entries) if entries else ""


@dataclass
class TreeRunner:
    workspace: Workspace
    shell: Shell
    scratch: Path
    timeout: float
    restore_dependencies: Callable[[], None]
    # By tree and command.
    observed: dict[tuple[str, str], Observation] = field(default_factory=dict)
    on_run: Callable[[Tree, str], None] = lambda tree, command: None

    def at(self, place: str) -> TreeRunner:
        """For commands that run in another folder. What has been observed is shared."""
        shell = replace(self.shell, cwd=self.workspace.copy / place)
        return replace(self, workspace=replace(self.workspace, place=place), shell=shell)

    def _key(self, tree: Tree, command: str) -> tuple[str, str]:
        return tree.key, placed(command, self.workspace.place)

    @contextlib.contextmanager
    def opened(self, tree: Tree) -> Iterator[Shell]:
        """A shell on that tree. Its home is new, so that no earlier code has set anything there."""
        self.restore_dependencies()
        is_whole = len(tree.paths) == len(tree.patch.paths)
        with (
            under_test(self.workspace, None if is_whole else tree.paths),
            temporary_folder(self.scratch) as home,
        ):
            _mark_as_new(self.workspace.copy, tree.patch.paths)
            yield replace(self.shell, env={**self.shell.env, **own_folders(home, home)})

    def run(self, tree: Tree, command: str, watched: Sequence[Watched] = ()) -> SuiteRun:
        self.on_run(tree, command)
        began = time.monotonic()
        with self.opened(tree) as shell:
            run = run_suite(shell, command, self.timeout, self.scratch, watched)
        self.record(tree, command, run)
        self.observed[self._key(tree, command)].seconds = time.monotonic() - began
        return run

    def observe(self, tree: Tree, command: str, watched: Sequence[Watched] = ()) -> Observation:
        """Run the command on the tree, unless that has been done."""
        if self._key(tree, command) not in self.observed:
            self.run(tree, command, watched)
        return self.observed[self._key(tree, command)]

    def confirm(self, tree: Tree, command: str) -> Observation:
        """The same, with a second run after a failure. A timeout is too slow to repeat."""
        first = self.observe(tree, command)
        if not first.result.ok and first.runs == 1 and first.exit_code is not None:
            self.run(tree, command)
        return self.observed[self._key(tree, command)]

    def record(self, tree: Tree, command: str, run: SuiteRun) -> None:
        """Add a run to what is known of the tree."""
        finished, earlier = run.finished, self.observed.get(self._key(tree, command))
        ending: str = msg("runs.command_exited", code=str(finished.exit_code))
        if finished.exit_code is None:
            timed_out = msg("runs.command_ended", seconds=f"{self.timeout:g}")
            ending = finished.passed_limit or timed_out
        hints = [] if run.result.ok else closed_paths(finished.output, self.shell.confinement)
        seen = Observation(
            result=run.result,
            exit_code=finished.exit_code,
            text=joined("\n", [colourless(finished.output)[-OUTPUT_KEPT:].strip(), ending, *hints]),
            hints=[*filter(None, [finished.passed_limit]), *hints],
            findings=[] if finished.ok else finding_lines(finished.output, self.shell.cwd),
            unexecuted=run.unexecuted,
        )
        if earlier:
            seen.result, flaky = steady_result(earlier.result, run.result, command)
            seen.flaky = (*earlier.flaky, *flaky)
            seen.unexecuted, seen.runs = earlier.unexecuted or seen.unexecuted, earlier.runs + 1
        self.observed[self._key(tree, command)] = seen

    def save_baselines(self) -> None:
        """Keep what ran on the start for the run's later legs, and for a landing."""
        if not self.shell.should_stop():
            own = {command: it for (tree, command), it in self.observed.items() if not tree}
            stored = Baselines(start=self.workspace.start.commit, observed=own)
            text = json.dumps(stored.model_dump(mode="json"))
            write_atomically(self.workspace.folder / BASELINES, text.encode())


def placed(command: str, place: str) -> str:
    """Tells one command in several folders apart."""
    return f"{place}\n{command}" if place else command


def _mark_as_new(copy: Path, paths: Sequence[str]) -> None:
    """Cargo and Maven go by a file's time, which a worker can set back."""
    for path in paths:
        if is_plain_file(copy, path):
            os.utime(copy / path)


class Baselines(Record):
    start: str = ""
    observed: dict[str, Observation] = {}  # by command

    @classmethod
    def of(cls, folder: Path) -> Baselines:
        try:
            return cls.model_validate(json.loads((folder / BASELINES).read_bytes()))
        except (OSError, ValueError):  # they are taken anew
            return cls()

    def for_start(self, start: str) -> dict[tuple[str, str], Observation]:
        known = self.observed if start == self.start else {}
        return {("", command): it for command, it in known.items()}


def steady_result(
    first: SuiteResult, second: SuiteResult, command: str
) -> tuple[SuiteResult, tuple[str, ...]]:
    """What two runs on one tree agree on, and the names of the tests that flipped."""
    flipped = [*_failed_only_in(first, second), *_failed_only_in(second, first)]
    if first.ok != second.ok and not flipped:
        flipped = [command]
    better = min(second, first, key=lambda it: (not it.ok, len(it.failed), -it.passed))
    return without(better, flipped), tuple(dict.fromkeys(flipped))


def without(result: SuiteResult, names: Collection[str]) -> SuiteResult:
    """The result as if these tests did not exist."""
    failed = tuple(name for name in result.failed if name not in names)
    is_cleared = bool(result.failed) and not failed and result.names_all_failures
    return replace(
        result,
        ok=result.ok or is_cleared,
        failed=failed,
        passes=tuple(name for name in result.passes if name not in names),
        unloaded=tuple(name for name in result.unloaded if name not in names),
        doubt=None if is_cleared else result.doubt,
        exit_hides_failures=result.exit_hides_failures and not is_cleared,
    )


def _failed_only_in(one: SuiteResult, other: SuiteResult) -> list[str]:
    failed, passed = {*other.failed}, {*other.passes}
    return [it for it in one.failed if it not in failed and (other.ok or it in passed)]
