"""What a landing is asked to do, and what became of each patch."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from cody.base.core.text import shell_word
from cody.base.store.records import ChangedFile, Commit

Reason = Literal["conflict", "tests", "check", "parent", "expectations", "branch"]


@dataclass(frozen=True)
class LandOptions:
    dry_run: bool = False
    commit: bool = False
    branch: str | None = None
    reviewed: bool = False
    accept_old_failures: bool = False
    accept_test_changes: bool = False
    patch_hashes: Mapping[str, str] = field(default_factory=dict)
    only: Sequence[str] = ()  # paths from the project's root, for a part of one patch
    for_pull: bool = False  # the patches go to a remote, and not into the files
    forced: str | None = None  # why one patch is to land whatever its checks say
    on_progress: Callable[[str], None] = lambda text: None

    @property
    def flags(self) -> list[str]:
        """As typed, for a command that repeats a dry run in earnest."""
        names = ("commit", "reviewed", "accept_old_failures", "accept_test_changes")
        flags = ["--" + name.replace("_", "-") for name in names if getattr(self, name)]
        return [*flags, "--branch", shell_word(self.branch)] if self.branch else flags


@dataclass(frozen=True)
class Left:
    """A patch that did not land."""

    run_id: str
    reason: Reason
    message: str
    fix: str  # the command that mends it
    paths: list[str] = field(default_factory=list)  # the files in conflict
    runs: list[str] = field(default_factory=list)  # those that it conflicts with, or waits for
    tests: list[str] = field(default_factory=list)  # those that fail

    def as_json(self) -> dict[str, object]:
        return dict(vars(self))


@dataclass
class Landing:
    """Filled in as a landing goes on."""

    root: str
    landed: list[str] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    test_runs: int = 0  # trees tested
    changes: list[ChangedFile] = field(default_factory=list)
    commits_made: list[Commit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
