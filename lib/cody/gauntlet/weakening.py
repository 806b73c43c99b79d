"""Changes that make a gate easier to pass without making the code better."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cody.config.gauntlet import Gauntlet
from cody.gauntlet.functions import functions_in, is_code
from cody.gauntlet.layout import is_test
from cody.gauntlet.reading import as_text
from cody.policy.globs import matches
from cody.workspace.changes import FileChange

_RUNNER_SETTINGS = """pyproject.toml pytest.ini pytest.toml setup.cfg tox.ini package.json
    jest.config.* vitest.config.* .mocharc*"""
_DESELECTS = re.compile(
    r"--deselect|--ignore|testpaths|norecursedirs|python_(files|functions)|\s-[km] ?['\"]?not\b"
    r"|testPathIgnorePatterns|testMatch|--test-(name|skip)-pattern"
)
_SKIPS = re.compile(
    r"\.(skip(if|If|Unless|Test|Now|f)?|Skip(Now|f)?|xfail|importorskip|only|todo)\b"
    r"|\b(x(it|test|describe)\(|collect_ignore|expectedFailure|(skip|todo): *[t'\"])"
    r"|^@skip|^//go:build|^return;?$|^if \(?(False|false|0)\b|^except AssertionError"
)
_INERT = re.compile(r"$|#|//|import\b|from \S+ import\b")
_OPT_OUT = re.compile(r"pragma: no (?:mutate|cover)|Stryker disable|(?:jscpd:|[cv]8 )ignore")


def weakened_test(changes: Sequence[FileChange], settings: Gauntlet) -> str | None:
    """A file in which a test lost a line or was switched off. What has moved is not lost."""
    deselecting = (change.path for change in changes if _deselects(change))
    return _lessened_file(changes, settings) or next(deselecting, None)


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
        f"{change.path}:{number} adds `{found[0]}`"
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
    return sum(bool(_SKIPS.search(line.strip())) for line in text.split("\n"))


def _deselects(change: FileChange) -> bool:
    return matches(change.path, _RUNNER_SETTINGS.split()) and any(
        _DESELECTS.search(line) for _, line in change.added_lines()
    )
