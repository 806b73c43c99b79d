"""The time that a copy takes, against `git worktree add` on the same repository."""

from __future__ import annotations

import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from cody.confine.variables import system_environment
from cody.workspace.copy.create import CopyOptions, create_workspace
from cody.workspace.git.calls import Git

ROUNDS = {4_000: 5, 40_000: 3}
LATER_TARGETS = {4_000: 1.0, 40_000: 0.3}
WORDS = [f"name_{number}" for number in range(3_000)] + ["return", "self", "if", "=", "("] * 300


def measure() -> list[tuple[str, float, float]]:
    rows = []
    for files, rounds in ROUNDS.items():
        with tempfile.TemporaryDirectory() as folder:
            root = make_repository(Path(folder).resolve(), files)
            ratios = [one_round(root, number) for number in range(rounds)]
        first, later, unwritten = map(statistics.median, zip(*ratios, strict=True))
        rows += [
            (f"first copy of {files:,} files / git worktree add", first, 3.0),
            (f"later copy of {files:,} files / git worktree add", later, LATER_TARGETS[files]),
            ("the same with a new .git and no other file", unwritten, math.inf),
        ]
    return rows


def make_repository(folder: Path, files: int) -> Path:
    """Source-like files of about 3 kB, 20 to a folder, packed as after a clone."""
    root, chance = folder / "project", random.Random(0)
    lines = [" ".join(chance.choices(WORDS, k=5)) + "\n" for _ in range(20_000)]
    for number in range(files):
        file = root / f"package{number // 400}/module{number // 20}/file{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(chance.choices(lines, k=chance.randint(10, 140))))
    git(root, "init", "-q")
    git(root, "-c", "core.looseCompression=1", "add", "-A")
    git(root, "-c", "user.name=B", "-c", "user.email=", "-c", "gc.auto=0", "commit", "-qm", "Start")
    git(root, "repack", "-adq", "--window=0")
    return root


def without_checkout(git: Git, *words: str, run: Any = Git.run, **options: Any) -> bytes:
    """As if a spare tree had every file already. Its `.git` could not be used again."""
    return run(git, *(word for word in words if word != "-u"), **options)


def one_round(root: Path, number: int) -> tuple[float, float, float]:
    """Each round has a record of its own, so its first copy starts from nothing."""
    out = root.with_name(f"round{number}")

    def copy(name: str) -> float:
        edit(root, f"{name}{number}")
        return seconds(
            lambda: create_workspace(root, out / name, CopyOptions(out / "records", limit_mb=500))
        )

    first = copy("first")
    worktree = seconds(lambda: git(root, "worktree", "add", "-q", "--detach", str(out / "git")))
    later = copy("later")
    with mock.patch.object(Git, "run", without_checkout):
        unwritten = copy("unwritten")
    return first / worktree, later / worktree, unwritten / worktree


def edit(root: Path, label: str) -> None:
    """Uncommitted work: 40 changed files and 10 new ones."""
    for file in sorted(root.glob("package0/*/*.py"))[:40]:
        file.write_text(file.read_text() + f"# {label}\n")
    for number in range(10):
        (root / f"{label}_{number}.py").write_text(f"value = {number}\n")


def seconds(work: Callable[[], object]) -> float:
    if hasattr(os, "sync"):  # or each step would pay for the writes of the one before it
        os.sync()
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def git(root: Path, *arguments: str) -> None:
    env = system_environment() | {"GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *arguments], cwd=root, env=env, check=True)
