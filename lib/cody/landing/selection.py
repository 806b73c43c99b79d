"""Decides which candidates land, and why each of the others is left."""

from __future__ import annotations

from collections.abc import Sequence

from cody.checks.check import accepts_old_failures
from cody.core.suites import SuiteResult, compare
from cody.landing.candidates import Candidate
from cody.landing.outcome import LandOptions, Left, Reason
from cody.landing.search import passing_patches
from cody.landing.trials import GATE, Check, Series, Trials, with_parents
from cody.messages import joined, msg
from cody.workspace.safety import differing
from cody.workspace.stack import Attempt, Layer, Stack
from cody.workspace.stored import listed


class Selection:
    def __init__(self, trials: Trials, options: LandOptions) -> None:
        self._trials, self._options = trials, options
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
        stack, self._unmerged = self._trials.stacker.base, []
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

    def _put(self, stack: Stack, layer: Layer) -> Attempt:
        """A new file also conflicts with one of the user's that no copy shows, being ignored."""
        stacker = self._trials.stacker
        attempt = stacker.put(stack, layer)
        before, after = stacker.sides(attempt.stack)
        leaving = {path: entry for path, entry in before.items() if path not in after}
        new = [path for path in layer.paths if path in after and path not in before]
        hidden = [it for it in differing(self._trials.project.root, leaving, new) if it in new]
        return Attempt(attempt.stack, hidden, hidden) if hidden else attempt

    def _fails(self, series: Series) -> bool:
        """Whether a check fails that the user's tree alone does not explain."""
        if left := self._against_content(series) or self._against_tests(series):
            self._clashes[(*series,)] = left
        return left is not None

    def _against_content(self, series: Series) -> Left | None:
        if not (findings := self._trials.findings(series)):
            return None
        run_id, message = series[-1].run.id, msg("land.merged_finding", why=findings[0].describe())
        return Left(run_id, "check", message, f"cody rebase {run_id}")

    def _against_tests(self, series: Series) -> Left | None:
        for check in self._trials.checks(series):
            result = self._trials.result(series, check)
            if not result.ok and not self._is_old(series, check, result):
                old = self._trials.result((), check).failed
                names = [name for name in result.failed if name not in old] or result.failed
                return _failing(series, [*names] or [check.command or GATE + "tests"])
        return None

    def _is_old(self, series: Series, check: Check, result: SuiteResult) -> bool:
        """Whether the tree fails in the same way by itself."""
        before = self._trials.result((), check)
        change = compare(before, result, check.command or "")
        if change.broken or change.lost or bool(before.failed) != bool(result.failed):
            return False
        if change.breaks_nothing and self._accepts(series, check):
            return True
        # The command may need its own patch, as when it names a new file of tests.
        owner = next(filter(check.belongs_to, series))
        return not self._trials.result(with_parents(series, [owner]), check).ok

    def _accepts(self, series: Series, check: Check) -> bool:
        trials = self._trials
        if self._options.accept_old_failures or accepts_old_failures(trials.config, trials.project):
            return True
        return all(it.run.accept_old_failures for it in series if check.belongs_to(it))

    def _held_by_old_failures(self, series: Series) -> dict[Candidate, Left]:
        """The patches whose check fails on the tree by itself, unless the user accepts that."""
        for check in self._trials.checks(series) if series else ():
            result = self._trials.result(series, check)
            if result.ok:
                continue
            change = compare(self._trials.result((), check), result, check.command or "")
            names = change.still_failing
            acceptable = change.breaks_nothing and not any(it.startswith(GATE) for it in names)
            if not (acceptable and self._accepts(series, check)):
                owners = filter(check.belongs_to, series)
                return {it: _on_red_tree(it.run.id, [*names], acceptable) for it in owners}
        return {}


def _without_parents(run_id: str, missing: list[str]) -> Left:
    message = msg("land.needs_parents", runs=", ".join(missing))
    return Left(run_id, "parent", message, " ".join(["cody land", *missing, run_id]), runs=missing)


def _in_conflict(run_id: str, attempt: Attempt, below: Stack) -> Left:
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
