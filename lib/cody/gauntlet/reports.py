"""Finding the reports of a run of the tests, and refusing those of another."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cody.core.files import stamp
from cody.gauntlet.context import GateContext
from cody.gauntlet.coverage import Coverage, read_coverage
from cody.gauntlet.functions import is_code
from cody.gauntlet.layout import is_source, is_test
from cody.gauntlet.reading import parsing, read_plain
from cody.gauntlet.report import CannotJudge
from cody.messages import msg
from cody.suites.counts import Counts, counts_of
from cody.suites.reports import junit_cases
from cody.workspace.entries import is_plain_file

JUNIT = "junit.xml"
_COVERAGE = """lcov.info coverage.lcov coverage.xml cobertura-coverage.xml cover.out
    coverage.out"""


@dataclass(frozen=True)
class Reports:
    root: Path
    folder: Path
    # Where in the project coverage may land, with the stamp from before the tests ran.
    earlier: Mapping[str, list[int] | None] = field(default_factory=dict)

    @classmethod
    def expect(cls, context: GateContext) -> Reports:
        """Note which reports exist already, before the tests run."""
        usual = [prefix + name for prefix in ("", "coverage/") for name in _COVERAGE.split()]
        places = [context.settings.coverage] if context.settings.coverage else usual
        stamps = {place: stamp(context.root / place) for place in places}
        return cls(context.root, context.new_folder("reports"), stamps)

    def counts(self) -> Counts | None:
        if not is_plain_file(self.folder, JUNIT):
            return None
        with parsing(JUNIT):
            return counts_of(junit_cases(read_plain(self.folder, JUNIT), self.root))

    def coverage(self, sources: Iterable[str]) -> Coverage:
        return read_coverage(self._coverage_texts(), self.root, {*sources})

    def refuse_if_older_than_code(self, context: GateContext) -> None:
        """For reports that were handed in, which cody did not see being written."""
        code = [
            path
            for path in filter(is_code, context.files)
            if is_source(path, context.settings) or is_test(path, context.settings)
        ]
        edited = max(code, key=lambda path: os.lstat(self.root / path).st_mtime_ns)
        for name in (JUNIT, *_COVERAGE.split()):
            written = stamp(self.folder / name)
            if written and written[0] < os.lstat(self.root / edited).st_mtime_ns:
                raise CannotJudge(msg("gauntlet.older_than_code", name=name, edited=edited))

    def _coverage_texts(self) -> list[str]:
        files = [(self.folder, name) for name in _COVERAGE.split()]
        files += [(self.root, p) for p, old in self.earlier.items() if stamp(self.root / p) != old]
        if found := [read_plain(*file) for file in files if is_plain_file(*file)]:
            return found
        if stale := next((place for place, old in self.earlier.items() if old), None):
            raise CannotJudge(msg("gauntlet.stale", name=stale))
        raise CannotJudge(msg("gauntlet.no_coverage"))
