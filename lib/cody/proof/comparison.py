"""Compares the tests of the start with those of a patch, by name. It runs and reads nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from cody.base.core.suites import SuiteResult


@dataclass(frozen=True)
class Results:
    start: SuiteResult
    patched: SuiteResult
    old_judge: SuiteResult  # the patch's source, with the start's judge

    @cached_property
    def broken(self) -> list[str]:
        """Tests that fail with the patch and did not before, new ones included."""
        if self.start.has_names and not self.start.names_all_failures:
            passed = {*self.start.passes}
            return [name for name in self.patched.failed if name in passed]
        return _minus(self.patched.failed, self.start.failed)

    @cached_property
    def still_failing(self) -> list[str]:
        return list((Counter(self.start.failed) & Counter(self.patched.failed)).elements())

    @cached_property
    def fixed(self) -> list[str]:
        """Tests that did not pass, and that both judges pass on the patch's source."""
        start = self.start
        passing = _minus(_both(self.old_judge.passes, self.patched.passes), start.passes)
        could_not_load = _minus(start.unloaded, self.old_judge.unloaded)
        if could_not_load or not (start.ok or start.has_names):
            return passing
        return _both(passing, start.failed)

    @cached_property
    def overruled(self) -> list[str]:
        """Tests that the start's judge fails on the patch's source, and the patch's does not."""
        start, old = self.start, self.old_judge
        failing = _minus(old.failed, _minus(old.unloaded, start.unloaded))
        unrun = _minus(start.passes, old.passes, old.failed)
        if self._old_judge_ran_all:
            unrun = _both(unrun, self.patched.passes)  # the others are `missing`
        return _minus([*failing, *unrun], self.patched.failed)

    @cached_property
    def missing(self) -> list[str]:
        """Tests of the start that do not run with the patch. Another parameter is no loss."""
        start, patched = self.start, self.patched
        if self.broken or not patched.names_all_failures:
            return []
        had = Counter(_minus([*start.passes, *start.failed], start.unloaded))
        had |= Counter(self.old_judge.passes)
        gone = _minus(had.elements(), patched.passes, patched.failed)
        return self._unreplaced(gone, _without_parameters)

    @cached_property
    def stopped_by_source(self) -> list[str]:
        """The missing tests that the start's judge does not run on the patch's source either."""
        old = self.old_judge
        return _minus(self.missing, old.passes, old.failed) if self._old_judge_ran_all else []

    @property
    def fewer(self) -> int:
        """How many fewer tests ran, as far as the runner counts them."""
        before, after = self.start.ran, self.patched.ran
        if before is None or after is None or not self.patched.names_all_failures:
            return 0
        return max(before - after, 0)

    @cached_property
    def new_passes(self) -> list[str]:
        return _minus(self.patched.passes, self.start.passes, self.start.failed)

    def lost_by_source(self) -> tuple[list[str], list[str]]:
        """Those that the source stops: single cases among others that pass, and all the rest.

        Source can rightly take a case away, as from a table that the tests go through.
        """
        gone = self._unreplaced(self.stopped_by_source, group_of)  # a title may hold a value
        groups, passed = {*map(group_of, self.patched.passes)}, {*self.start.passes}
        cases = [name for name in gone if name in passed and group_of(name) in groups]
        return cases, _minus(gone, cases)

    def noticing(self, old_source: SuiteResult) -> list[str]:
        """The patch's tests that pass with its source, and fail on the start's."""
        passing = _minus(self.patched.passes, old_source.passes)
        named = _minus(_both(passing, old_source.failed), self.start.failed)
        cannot_load = _minus(old_source.unloaded, self.start.unloaded)
        if cannot_load or not (old_source.ok or old_source.has_names):
            return [*named, *_minus(_both(passing, self.new_passes), named)]
        return named

    @property
    def _old_judge_ran_all(self) -> bool:
        old = self.old_judge
        return old.names_all_failures and not _minus(old.unloaded, self.start.unloaded)

    def _unreplaced(self, gone: list[str], kind_of: Callable[[str], str]) -> list[str]:
        """Leave out passing tests for which as many new ones of the same kind pass."""
        counts, spare = Counter(map(kind_of, gone)), Counter(map(kind_of, self.new_passes))
        unsafe = {*self.start.failed, *self.patched.skipped}
        return [it for it in gone if it in unsafe or counts[kind_of(it)] > spare[kind_of(it)]]


def parts_of(name: str) -> list[str]:
    """A test's file or package, its groups, and last its own name."""
    name = _without_parameters(name)
    if found := re.fullmatch(r"(\S+?)\.((?:Test|Example|Fuzz)\w*)(/.*)?", name):
        return [found[1], found[2]] if "/" in found[1] or found[3] else name.split(".")
    separator = next((it for it in (" > ", "::") if it in name), None)
    return name.split(separator or ".") if separator or " " not in name else [name]


def group_of(name: str) -> str:
    return " ".join(parts_of(name)[:-1])


def _without_parameters(name: str) -> str:
    return name.partition("[")[0] if name.endswith("]") and " > " not in name else name


def _minus(names: Iterable[str], *others: Iterable[str]) -> list[str]:
    """Two tests can have one name, so names are counted."""
    left = Counter(names)
    for other in others:
        left -= Counter(other)
    return [*left.elements()]


def _both(names: Iterable[str], others: Iterable[str]) -> list[str]:
    return list((Counter(names) & Counter(others)).elements())
