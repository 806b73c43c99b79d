"""Proof that each gate can fail: a fault is planted in a copy, and its gate must point at it."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from cody.base.messages import msg
from cody.gauntlet.context import GateContext
from cody.gauntlet.crap import judge_crap
from cody.gauntlet.duplicates import judge_duplicates
from cody.gauntlet.functions import is_test
from cody.gauntlet.mutants import gremlins, mutmut, stryker
from cody.gauntlet.mutants.gate import can_mutate, judge_mutants
from cody.gauntlet.report import SOURCE_LIMIT, CannotJudge, GateResult, Report, read_plain
from cody.gauntlet.run import attempt
from cody.gauntlet.scope import find_scope
from cody.gauntlet.suite import Reports, judge_tests
from cody.workspace.git.changes import FileChange
from cody.workspace.git.entries import is_plain_file

_TITLE = msg("gauntlet.self_test")


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    opening: str
    branch: str
    closing: str
    runnable: str  # a pattern that a file of tests matches
    test: str  # fails, in any runner

    def function(self, name: str, branches: int) -> str:
        """Its complexity is one more than `branches`."""
        body = (self.branch.replace("N", str(number + 2)) for number in range(branches))
        return f"\n\n{self.opening.replace('NAME', name)}{''.join(body)}{self.closing}"

    def failing_test(self, number: int) -> str:
        return "\n\n" + self.test.replace("NUMBER", str(number))


_LANGUAGES = [
    Language(
        mutmut.SUFFIXES,
        "def NAME(n=0):\n",
        "    if n > N:\n        n = n * N\n",
        "    return n + 1\n",
        r"def test",
        "import unittest\n\n\nclass CodyPlantedNUMBER(unittest.TestCase):\n"
        "    def test_planted(self):\n        self.fail()\n",
    ),
    Language(
        tuple(suffix for suffix in stryker.SUFFIXES if suffix not in (".vue", ".svelte")),
        "function NAME(n = 0) {\n",
        "  if (n > N) {\n    n = n * N;\n  }\n",
        "  return n + 1;\n}\n",
        r"\S",
        'throw new Error("cody planted failure NUMBER");\n',
    ),
    Language(
        gremlins.SUFFIXES,
        "func NAME(n int) int {\n",
        "\tif n > N {\n\t\tn = n * N\n\t}\n",
        "\treturn n + 1\n}\n",
        r"\*testing\.T\b",
        "func TestCodyPlantedNUMBER(t *testing.T) { t.Fail() }\n",
    ),
]


def language_of(path: str) -> Language | None:
    return next((language for language in _LANGUAGES if path.endswith(language.suffixes)), None)


def self_test(context: GateContext) -> Report:
    copy, settings = context.on_a_copy(), context.settings
    baseline = attempt("tests", lambda: judge_tests(copy, Reports.expect(copy)))
    if baseline.status != "pass":
        return Report(msg("gauntlet.pass_first"), [baseline], title=_TITLE)
    trials: list[tuple[str, str, object, Callable[[GateContext], GateResult]]] = [
        ("tests", msg("gauntlet.fault_test"), True, _failing_test),
        ("crap", msg("gauntlet.fault_crap"), settings.crap, _complex_function),
        ("mutants", msg("gauntlet.fault_mutants"), settings.mutates, _removed_test),
        ("duplicates", msg("gauntlet.fault_duplicate"), settings.duplicates, _duplicate),
    ]
    verdicts = [
        attempt(gate, partial(_trial, fault, plant, copy))
        if is_set
        else GateResult(gate, "skip", msg("gauntlet.gate_off"))
        for gate, fault, is_set, plant in trials
    ]
    notes = [msg("gauntlet.commands_not_planted")] if settings.commands else []
    return Report(msg("gauntlet.self_test_scope"), verdicts, notes, _TITLE)


def _trial(fault: str, plant: Callable[[GateContext], GateResult], copy: GateContext) -> GateResult:
    """A gate that cannot judge raises, and so has caught nothing."""
    verdict = plant(copy)
    if verdict.status == "fail":
        return GateResult(verdict.gate, "pass", msg("gauntlet.caught", fault=fault))
    return GateResult(
        verdict.gate, "fail", msg("gauntlet.missed", fault=fault, summary=verdict.summary)
    )


def _failing_test(copy: GateContext) -> GateResult:
    """One in every file of tests, because the test command may run only some of them."""
    files = enumerate(_test_files(copy).items())
    with _planted(copy, {path: language.failing_test(n) for n, (path, language) in files}):
        return judge_tests(copy, Reports.expect(copy))


def _complex_function(copy: GateContext) -> GateResult:
    path, language = _host(copy)
    limit = copy.settings.crap or 0
    code = language.function("codyPlanted", math.isqrt(int(limit)) + 3)
    with _planted(copy, {path: code}) as changes:
        scope, reports = find_scope(copy, changes), Reports.expect(copy)
        judge_tests(copy, reports)
        return judge_crap(scope, reports.coverage(scope.sources), limit)


def _removed_test(copy: GateContext) -> GateResult:
    """The project as it would be if a function had lost its only test.

    Taking away one of the project's own tests proves nothing where another checks the same.
    """
    path, language = _host(copy)
    test_file, test_language = next(iter(_test_files(copy).items()))
    tests = (copy.root / test_file).read_bytes()
    removal = _change(test_file, tests + test_language.failing_test(0).encode(), tests)
    code = language.function("codyPlanted", copy.settings.survivors)
    with _planted(copy, {path: code}) as changes:
        if not (widened := find_scope(copy, [removal])).everything:
            return GateResult("mutants", "pass", widened.label)
        # Of all that is back in scope, only the planted function is worth the time.
        return judge_mutants(copy, find_scope(copy, changes))


def _duplicate(copy: GateContext) -> GateResult:
    path, language = _host(copy)
    branches = max(copy.settings.duplicate_lines, copy.settings.duplicate_tokens // 8) + 1
    code = "".join(language.function(f"codyPlanted{twin}", branches) for twin in "AB")
    with _planted(copy, {path: code}) as changes:
        return judge_duplicates(copy, find_scope(copy, changes))


def _host(copy: GateContext) -> tuple[str, Language]:
    """The source file with the most functions, which is the likeliest to be measured."""
    functions = find_scope(copy, None).functions
    ranked = sorted(functions, key=lambda p: (not can_mutate(p, copy.settings), -len(functions[p])))
    for path in ranked:
        if language := language_of(path):
            return path, language
    raise CannotJudge(msg("gauntlet.no_source_to_plant_in"))


def _test_files(copy: GateContext) -> dict[str, Language]:
    files = {
        path: language
        for path in copy.files
        if is_test(path, copy.settings) and is_plain_file(copy.root, path)
        if (language := language_of(path))
        and re.search(language.runnable, read_plain(copy.root, path, SOURCE_LIMIT))
    }
    if not files:
        raise CannotJudge(msg("gauntlet.no_tests_to_plant_in"))
    return files


@contextlib.contextmanager
def _planted(copy: GateContext, additions: Mapping[str, str]) -> Iterator[list[FileChange]]:
    originals = {path: (copy.root / path).read_bytes() for path in additions}
    try:
        for path, text in additions.items():
            (copy.root / path).write_bytes(originals[path] + text.encode())
        yield [_change(p, originals[p], (copy.root / p).read_bytes()) for p in additions]
    finally:
        for path, original in originals.items():
            (copy.root / path).write_bytes(original)


def _change(path: str, before: bytes, after: bytes) -> FileChange:
    return FileChange(path, before, after)
