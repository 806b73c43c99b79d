"""The one detector of changes that make tests or a gate easier to pass, and the code no better."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.findings import ADVISED, BLOCKED, Finding
from cody.base.core.globs import matches
from cody.base.core.text import as_text
from cody.base.messages import msg
from cody.gauntlet.functions import functions_in, is_code, is_test
from cody.suites.layout import is_test_file
from cody.workspace.git.changes import FileChange

MOST_SKIPS = 200  # in one file
_RUNNER_SETTINGS = """pyproject.toml pytest.ini pytest.toml setup.cfg tox.ini package.json
    jest.config.* vitest.config.* .mocharc*"""
_DESELECTS = re.compile(
    r"--deselect|--ignore|testpaths|norecursedirs|python_(files|functions)|\s-[km] ?['\"]?not\b"
    r"|testPathIgnorePatterns|testMatch|--test-(name|skip)-pattern"
)
_TEST = re.compile(
    r"""\s*(?:(?:async\s+)?def\s+(test\w*)|func\s+(Test\w*)|(\#\[(?:tokio::)?test\]|@Test\b|\[Fact\])"""
    r"""|x?(?:it|test)(?:\.\w+)?[ (]\s*["'`](.{0,200}?)["'`])"""
)
_SKIP = re.compile(
    r"""\s*(?:(?:@|pytestmark\s*=\s*\[?)?(?:pytest\.(?:mark\.)?|unittest\.|self\.)"""
    r"""(?:skip|xfail|expectedFailure)|@skip|raise\s+(?:unittest\.)?SkipTest"""
    r"""|(?:it|test|describe)\.(?:skip|only|todo)\b|x(?:it|test|describe)\(|t\.Skip"""
    r"""|\#\[ignore|@Disabled|@Ignore)"""
)
_CONDITIONAL = re.compile(r"skip(if|unless)\b", re.IGNORECASE)
# Lines that can switch a test off, but also have honest uses.
_MAY_SKIP = re.compile(
    r"\.(skip(if|If|Unless|Test|Now|f)?|Skip(Now|f)?|xfail|importorskip|only|todo)\b"
    r"|\b(collect_ignore|expectedFailure|(skip|todo): *[t'\"])"
    r"|^//go:build|^return;?$|^if \(?(False|false|0)\b|^except AssertionError"
)
_DEFINITION = re.compile(r"\s*(async def|def|class|func) ")
_INERT = re.compile(r"$|#|//|import\b|from \S+ import\b")
_OPT_OUT = re.compile(r"pragma: no (?:mutate|cover)|Stryker disable|(?:jscpd:|[cv]8 )ignore")


def lost_tests(changes: Sequence[FileChange]) -> Iterator[Finding]:
    """Tests that are certainly removed or skipped. A new test's conditional skip is only noted."""
    kept = [change for change in changes if _holds_tests(change.path)]
    added = {name for change in kept for _, name in _tests(change.added_lines())}
    were = [change for change in changes if _holds_tests(_old_path(change))]
    for change in were:
        yield from _removed(change, added)
    moved = {name for change in were for _, name in _tests(change.removed_lines())}
    for change in kept:
        yield from _skipped(change, moved)


def weakened_test(changes: Sequence[FileChange], settings: Gauntlet) -> str | None:
    """A file in which a test was lost, or may be weaker: it lost a line or was deselected."""
    tests = [change for change in changes if change.before and _is_test(change.path, settings)]
    lost = (it.path for it in lost_tests(tests) if it.blocking and it.rule == "test-skipped")
    deselecting = (change.path for change in changes if _deselects(change))
    return _lessened_file(changes, settings) or next(lost, None) or next(deselecting, None)


def _holds_tests(path: str) -> bool:
    return is_test_file(path) or path.endswith(".rs")  # Rust keeps tests beside the code


def _tests(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if found := _TEST.match(line):
            yield number, next(filter(None, found.groups()), "")


def _removed(change: FileChange, added: set[str]) -> Iterator[Finding]:
    """A test that moves to another file is not lost, nor one that is renamed where it stands."""
    removed = [*_tests(change.removed_lines())]
    gone = [(line, name) for line, name in removed if name not in added]
    own = Counter(name for _, name in _tests(change.added_lines()))
    new_here = (own - Counter(name for _, name in removed)).total()
    for line, name in gone[new_here:]:
        message = msg("checks.test_removed", name=name)
        yield Finding(BLOCKED, "test-removed", message, change.path, line)


def _skipped(change: FileChange, moved: set[str]) -> Iterator[Finding]:
    old_lines = {text.strip() for _, text in change.removed_lines()}
    skips = [n for n, it in change.added_lines() if _SKIP.match(it) and it.strip() not in old_lines]
    lines, new = as_text(change.after).split("\n") if skips else [], _new_tests(change, moved)
    tests = [at for at, _ in _tests(enumerate(lines, 1))]
    for number in skips[:MOST_SKIPS]:
        skipped = _skipped_if(lines, number, tests)
        if skipped and skipped <= new:
            message = msg("checks.new_test_skips")
            yield Finding(ADVISED, "test-skipped", message, change.path, number)
        else:
            yield Finding(BLOCKED, "test-skipped", msg("checks.test_skipped"), change.path, number)
    if len(skips) > MOST_SKIPS:
        yield Finding(BLOCKED, "test-skipped", msg("checks.test_skipped"), change.path)


def _new_tests(change: FileChange, moved: set[str]) -> set[int]:
    """The lines on which new tests begin. Where a test went, a new one may be it, renamed."""
    if any(_tests(change.removed_lines())):
        return set()
    return {number for number, name in _tests(change.added_lines()) if name not in moved}


def _skipped_if(lines: list[str], number: int, tests: list[int]) -> set[int]:
    """The lines of the tests that the skip on this line is for. Empty if it has no condition."""
    line = lines[number - 1].strip()
    if _CONDITIONAL.search(line):
        return _decorated(lines, number, tests) if line.startswith("@") else {*tests}
    if number < 2 or not re.match(r"\s+if\b", lines[number - 2]):
        return set()
    openings = (at for at in range(number - 1, 0, -1) if _DEFINITION.match(lines[at - 1]))
    return {next(openings, 0)}  # a helper or a fixture is no new test


def _decorated(lines: list[str], number: int, tests: list[int]) -> set[int]:
    below = enumerate(lines[number:], number + 1)
    start = next((at for at, line in below if _DEFINITION.match(line)), 0)
    if not lines[start - 1].startswith("class "):
        return {start}
    end = next((at for at, line in below if line[:1].isalpha()), len(lines) + 1)
    return {at for at in tests if start < at < end}


def _lessened_file(changes: Sequence[FileChange], settings: Gauntlet) -> str | None:
    were = [change for change in changes if _is_test(_old_path(change), settings)]
    are = [change for change in changes if _is_test(change.path, settings)]
    kept = Counter(part for change in are for part in _parts(change.path, change.after))
    for change in were:
        kept.subtract(_parts(_old_path(change), change.before))
        if -kept or _switched_off(change):
            return _old_path(change)
    return None


def opt_outs(changes: Iterable[FileChange]) -> list[str]:
    """New comments that hide code from a tool. Some are right, so they are shown, not refused."""
    return [
        msg("gauntlet.opt_out", path=change.path, line=number, comment=found[0])
        for change in changes
        for number, line in change.added_lines()
        if (found := _OPT_OUT.search(line))
    ]


def _old_path(change: FileChange) -> str:
    return change.renamed_from or change.path


def _is_test(path: str, settings: Gauntlet) -> bool:
    return is_code(path) and is_test(path, settings)


def _parts(path: str, content: bytes | None) -> Iterator[str]:
    """Its lines, and its functions too: a block comment around a test takes no line away."""
    text = as_text(content)
    yield from (line for line in map(str.strip, text.split("\n")) if not _INERT.match(line))
    yield from (f"function {function.name}" for function in functions_in(path, text))


def _switched_off(change: FileChange) -> bool:
    if change.renamed_from and _marks(change.path) < _marks(change.renamed_from):
        return True
    # A new file takes nothing from the tests that were there, unless it configures them.
    matters = change.before is not None or change.path.endswith("conftest.py")
    return matters and _skips(as_text(change.after)) > _skips(as_text(change.before))


def _marks(path: str) -> int:
    """Runners collect tests by name, so a file that loses such a word is no longer run."""
    return len(re.findall("test|spec", path.lower())) + is_code(path)


def _skips(text: str) -> int:
    return sum(bool(_MAY_SKIP.search(line.strip())) for line in text.split("\n"))


def _deselects(change: FileChange) -> bool:
    return matches(change.path, _RUNNER_SETTINGS.split()) and any(
        _DESELECTS.search(line) for _, line in change.added_lines()
    )
