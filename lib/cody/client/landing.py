"""The client's method that lands several patches at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cody.client.base import ClientBase
from cody.core.errors import CodyError, Refused
from cody.core.text import shell_word
from cody.landing.outcome import LandOptions, Left, Outcome
from cody.messages import joined, msg
from cody.notify.updates import after_change
from cody.report.views import Tone, View
from cody.store.records import ChangedFile, Commit

SOME_LANDED = 5


@dataclass(frozen=True)
class LandingView(View):
    """In a dry run, `landed` has the runs that would land."""

    root: str
    landed: list[str]
    left: list[Left]
    test_runs: int
    changes: list[ChangedFile]
    commits: list[str]  # those that hold the patches
    commits_made: list[Commit]  # all, in order
    notes: list[str]
    dry_run: bool
    branch: str | None
    next: str | None

    def as_json(self) -> dict[str, Any]:
        return {**super().as_json(), "left": [left.as_json() for left in self.left]}

    @property
    def exit_code(self) -> int:
        if not self.landed:
            return Refused.exit_code
        return SOME_LANDED if self.left else 0

    @property
    def tone(self) -> Tone:
        return "bad" if not self.landed else "attention" if self.left else "good"

    @property
    def headline(self) -> str:
        n, total = len(self.landed), len(self.landed) + len(self.left)
        if not total:
            return msg("land.nothing_to_land")
        place = msg("branch.place", name=self.branch) if self.branch else self.root
        news = "land.would_land" if self.dry_run else "land.landed"
        counted = msg(news, n=n, total=total, place=place) if n else msg("land.none_landed")
        runs = msg("land.test_runs", n=self.test_runs) if self.test_runs else ""
        return joined(" ", [counted, runs])


class LandingMethods(ClientBase):
    def land(
        self,
        run_ids: Sequence[str] | None = None,
        *,
        patch_hashes: Mapping[str, str] | None = None,
        dry_run: bool = False,
        commit: bool = False,
        branch: str | None = None,
        reviewed: bool = False,
        accept_old_failures: bool = False,
        accept_test_changes: bool = False,
        proven: bool = False,
        on_progress: Callable[[str], None] = lambda text: None,
    ) -> LandingView:
        """Merge patches onto today's files, test them together, and write those that pass.

        None stands for all of the project's that pass their check, or with `proven` for those of
        that verdict. `patch_hashes` maps ids to the patches that the caller has seen: if one has
        changed since, nothing lands.
        """
        from cody.landing.land import land_all, land_runs

        names = [run_ids] if isinstance(run_ids, str) else run_ids
        if names is not None and (proven or not names):
            raise CodyError(msg("land.name_runs"), wrong_call=True)
        with self._opened() as services:
            seen = (patch_hashes or {}).items()
            options = LandOptions(
                dry_run=dry_run,
                commit=commit,
                branch=branch,
                reviewed=reviewed,
                accept_old_failures=accept_old_failures,
                accept_test_changes=accept_test_changes,
                patch_hashes={services.runs.find(name).id: digest for name, digest in seen},
                on_progress=on_progress,
            )
            if names is None:
                root = self._own_project(services) or self._project()
                with self._turn(root, changes=not dry_run):
                    outcome = land_all(services, root, options, proven=proven)
            else:
                runs = [self._find(services, name, "patch") for name in names]
                with self._turn(runs[0].root, changes=not dry_run):
                    outcome = land_runs(services, runs, options)
            after_change(services)
        step = next_after(outcome, options)
        commits = [it.id for it in outcome.commits_made if it.holds == "patch"]
        return LandingView(
            **vars(outcome), commits=commits, dry_run=dry_run, branch=branch, next=step
        )


def next_after(outcome: Outcome, options: LandOptions) -> str | None:
    if not outcome.landed:
        return None
    if options.dry_run:
        return " ".join(["cody land", *outcome.landed, *options.flags])
    if options.branch:
        return msg("branch.next", name=shell_word(options.branch))
    return msg("land.next_undo", run=outcome.landed[0])
