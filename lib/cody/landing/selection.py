"""Decides which candidates land, and why each of the others is left."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from typing import TypeVar

from cody.base.core.text import shell_word
from cody.base.messages import joined, msg
from cody.landing.candidates import Candidate
from cody.landing.merging import MergeTester, Series, with_parents
from cody.landing.outcome import LandOptions, Left, Reason
from cody.proof.gauntlet import GATE
from cody.proof.subject import Criteria
from cody.workspace.copy.safety import differing
from cody.workspace.copy.stack import Layer, MergeResult, Stack
from cody.workspace.git.stored import listed

Patch = TypeVar("Patch")


class PatchChooser:
    def __init__(self, tester: MergeTester, options: LandOptions) -> None:
        self._tester, self._options = tester, options
        self.notes: list[str] = []  # what a forced patch has against it
        self._unmerged: list[Left] = []  # of the latest merge
        self._clashes: dict[tuple[Candidate, ...], Left] = {}

    def choose(self, candidates: Series) -> tuple[Series, list[Left]]:
        """Return the series that passes as a whole, and the patches that are left."""
        if self._options.forced:
            merged = self._merging(candidates)
            if merged and (failure := self._against_tests(merged)):
                self.notes.append(failure.message)
            return merged, self._unmerged
        held: list[Left] = []
        while True:
            kept, clashes = passing_patches(candidates, self._merging, self._fails)
            waiting = self._held_by_old_failures(kept)
            if not waiting:
                return kept, [*held, *self._unmerged, *(self._clashes[(*it,)] for it in clashes)]
            held += waiting.values()
            candidates = [it for it in candidates if it not in waiting]

    def _merging(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        stack, self._unmerged = self._tester.stacker.base, []
        merged: dict[str, Candidate] = {}
        for candidate in candidates:
            run, layer = candidate.run, candidate.layer
            if missing := [name for name in run.unapplied_parents if name not in merged]:
                self._unmerged.append(_without_parents(run.id, missing))
                continue
            attempt = self._put(stack, layer)
            if attempt.conflicts:
                self._unmerged.append(_in_conflict(run.id, attempt, stack))
            else:
                stack, merged[run.id] = attempt.stack, candidate
        return list(merged.values())

    def _put(self, stack: Stack, layer: Layer) -> MergeResult:
        """A new file also conflicts with one of the user's that no copy shows, being ignored."""
        stacker = self._tester.stacker
        attempt = stacker.put(stack, layer)
        before, after = stacker.sides(attempt.stack)
        leaving = {path: entry for path, entry in before.items() if path not in after}
        new = [path for path in layer.paths if path in after and path not in before]
        workspace = self._tester.workspace
        in_the_way = [] if workspace.branch else differing(workspace.root, leaving, new)
        hidden = [it for it in in_the_way if it in new]
        return MergeResult(attempt.stack, hidden, hidden) if hidden else attempt

    def _fails(self, series: Series) -> bool:
        """Whether a check fails that the user's tree alone does not explain."""
        if left := self._against_content(series) or self._against_tests(series):
            self._clashes[(*series,)] = left
        return left is not None

    def _against_content(self, series: Series) -> Left | None:
        if not (findings := self._tester.findings(series)):
            return None
        run_id, message = series[-1].run.id, msg("land.merged_finding", why=findings[0].describe())
        return Left(run_id, "check", message, f"cody rebase {run_id}")

    def _against_tests(self, series: Series) -> Left | None:
        for criteria in self._tester.criteria(series):
            if names := self._newly_failing(series, criteria) or self._lost_proofs(
                series, criteria
            ):
                return _failing(series, names)
            if names := self._unaccepted(series, criteria):
                return _changing_expectations(series[-1], names, self._options)
        return None

    def _newly_failing(self, series: Series, criteria: Criteria) -> list[str]:
        """What fails with the series, and not on the user's tree by itself."""
        old = self._failing_before(series, criteria)
        if new := [name for name in self._failures(series, criteria) if name not in old]:
            return new
        if not old or (self._is_acceptable(series, criteria) and self._accepts(series, criteria)):
            return []
        # The command may need its own patch, as when it names a new file of tests.
        owner = next(it for it in series if self._tester.is_held_to(it, criteria))
        return [] if self._failures(with_parents(series, [owner]), criteria) else old

    def _failures(self, series: Series, criteria: Criteria, code: str | None = None) -> list[str]:
        reasons = (it for found in self._tester.evidence(series, criteria) for it in found.reasons)
        faults = (it for it in reasons if it.verdict == "failing" and code in (None, it.code))
        return [*dict.fromkeys(name for fault in faults for name in fault.names)]

    def _failing_before(self, series: Series, criteria: Criteria) -> list[str]:
        if any(self._failures(series, criteria, code) for code in ("no-report", "exit-hidden")):
            return []
        gates = self._failures(series, criteria, "gauntlet-failed")
        old_gates = [it for it in gates if it in self._failures((), criteria)]
        return [*self._failures(series, criteria, "old-failures"), *old_gates]

    def _lost_proofs(self, series: Series, criteria: Criteria) -> list[str]:
        """Tests that proved one patch, and that another has broken or switched off."""
        seen = self._tester.result(series, criteria)
        if not seen or not series[1:]:
            return []
        settled = {*seen.result.passes, *seen.flaky}
        settled |= {it.test for candidate in series for it in candidate.run.expectations}
        held = [it for it in series if self._tester.is_held_to(it, criteria)]
        return [name for name in _proofs_of(series, held, criteria.suite) if name not in settled]

    def _unaccepted(self, series: Series, criteria: Criteria) -> list[str]:
        """The changed expectations of the merged patches that the user has not accepted."""
        accepting = [it for it in series if it.run.accepts_test_changes]
        if any(not it.is_whole or it.run.delivery.landings for it in accepting):
            return []  # a part of a patch has expectations of its own
        accepted = {changed.test for it in accepting for changed in it.run.expectations}
        found = (it for each in self._tester.evidence(series, criteria) for it in each.expectations)
        return [changed.test for changed in found if changed.test not in accepted]

    def _is_acceptable(self, series: Series, criteria: Criteria) -> bool:
        return all(
            it.passed or it.only_old_failures for it in self._tester.evidence(series, criteria)
        )

    def _accepts(self, series: Series, criteria: Criteria) -> bool:
        return all(
            it.run.terms.accept_old_failures
            for it in series
            if self._tester.is_held_to(it, criteria)
        )

    def _held_by_old_failures(self, series: Series) -> dict[Candidate, Left]:
        """The patches whose check fails on the tree by itself, unless the user accepts that."""
        for criteria in self._tester.criteria(series) if series else ():
            names, acceptable = (
                self._failures(series, criteria),
                self._is_acceptable(series, criteria),
            )
            if names and not (acceptable and self._accepts(series, criteria)):
                owners = (it for it in series if self._tester.is_held_to(it, criteria))
                return {it: _on_red_tree(it.run.id, names, acceptable) for it in owners}
        return {}


def _proofs_of(series: Series, held: Series, suite: str) -> list[str]:
    """A patch that another builds on is left out, since that one may rename its tests."""
    parents = {name for candidate in series for name in candidate.run.terms.parent_legs}
    runs = (it.run for it in held if it.run.id not in parents)
    found = (it for run in runs for it in run.current_evidence if it.suite == suite)
    return [name for evidence in found for name in evidence.proven_by]


def _changing_expectations(candidate: Candidate, names: list[str], options: LandOptions) -> Left:
    run_id, message = candidate.run.id, msg("proof.merged_expectations", tests=listed(names))
    fix = f"cody rebase {run_id}"  # which shows them
    if not candidate.is_whole or candidate.run.delivery.landings:
        only = [word for path in options.only for word in ("--only", shell_word(path))]
        fix = " ".join(["cody apply", run_id, *only, "--accept-test-changes"])
    return Left(run_id, "expectations", message, fix, tests=names)


def _without_parents(run_id: str, missing: list[str]) -> Left:
    message = msg("land.needs_parents", runs=", ".join(missing))
    return Left(run_id, "parent", message, " ".join(["cody land", *missing, run_id]), runs=missing)


def _in_conflict(run_id: str, attempt: MergeResult, below: Stack) -> Left:
    paths = attempt.conflicts
    runs = list(dict.fromkeys(below.authors[path] for path in paths if path in below.authors))
    other = msg("land.with_runs", runs=", ".join(runs)) if runs else msg("land.with_your_edits")
    message = msg("land.in_conflict", other=other, paths=listed(paths))
    if attempt.unmergeable:
        message = joined(" ", [message, msg("land.not_text", paths=listed(attempt.unmergeable))])
    fix = f"cody apply {run_id} --only PATH" if attempt.unmergeable else _resolve(run_id)
    return Left(run_id, "conflict", message, fix, paths=paths, runs=runs)


def _failing(series: Series, names: list[str]) -> Left:
    run_id = series[-1].run.id
    news = "land.fails_after" if series[1:] else "land.fails_alone"
    message = msg(news, n=len(series) - 1, tests=listed(names))
    reason: Reason = "check" if all(name.startswith(GATE) for name in names) else "tests"
    return Left(run_id, reason, message, _resolve(run_id), tests=names)


def _on_red_tree(run_id: str, names: list[str], acceptable: bool) -> Left:
    accepting = f"cody land {run_id} --accept-old-failures"
    fix = accepting if acceptable else msg("land.mend_tree", run=run_id)
    return Left(run_id, "check", msg("land.red_tree", tests=listed(names)), fix, tests=names)


def _resolve(run_id: str) -> str:
    return f"cody rebase {run_id} --resolve"


def passing_patches(
    candidates: Sequence[Patch],
    merging: Callable[[Sequence[Patch]], list[Patch]],
    fails: Callable[[Sequence[Patch]], bool],
) -> tuple[list[Patch], list[list[Patch]]]:
    """Return the patches that pass together, and each failing series that ends in a culprit.

    `merging` keeps those of some patches that can be merged, in order. What is returned was
    tested as a whole, unless it is empty. Of two patches that clash, the later is the culprit.
    """
    remaining, clashes, passing = list(candidates), [], 0
    while len(merged := merging(remaining)) > passing and fails(merged):
        lengths = range(len(merged))
        failing = bisect.bisect_left(lengths, True, passing + 1, key=lambda n: fails(merged[:n]))
        clashes.append(merged[:failing])
        # A patch that conflicted only with the culprit gets another chance in the next round.
        remaining.remove(merged[failing - 1])
        passing = failing - 1
    return merged, clashes
