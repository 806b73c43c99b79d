"""What sharing the history adds to a later copy, on a repository of 10,000 commits."""

from __future__ import annotations

import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.copying import edit, git, make_repository, seconds
from cody.confine.variables import system_environment
from cody.workspace.copy.create import CopyOptions, Workspace, create_workspace
from cody.workspace.copy.history import share_history

FILES, COMMITS, ROUNDS = 4_000, 10_000, 7


def measure() -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        root = make_repository(Path(folder).resolve(), FILES)
        add_commits(root)
        first = one_round(root, "first", committing=False)
        same = [one_round(root, f"same{n}", committing=False) for n in range(ROUNDS)]
        moved = [one_round(root, f"moved{n}", committing=True) for n in range(ROUNDS)]
    return [
        (f"history of {COMMITS:,} commits / first copy", first, float("inf")),
        ("history / later copy", statistics.median(same), 0.2),
        ("history / later copy, after a commit", statistics.median(moved), 0.2),
    ]


def add_commits(root: Path) -> None:
    """Each changes one file, and every 500th has a tag."""
    script = ["reset refs/heads/long\nfrom HEAD\n"]
    for number in range(COMMITS):
        text = f"value = {number}\n"
        script.append(
            f"commit refs/heads/long\ncommitter B <> {1_700_000_000 + number} +0000\ndata 4\nEdit\n"
            f"M 644 inline notes/{number % 200}.py\ndata {len(text)}\n{text}\n"
        )
        if number % 500 == 0:
            script.append(f"reset refs/tags/v{number}\nfrom refs/heads/long\n")
    importing, env = ["git", "fast-import", "--quiet"], system_environment()
    subprocess.run(importing, cwd=root, env=env, input="".join(script).encode(), check=True)
    git(root, "checkout", "-q", "long")


def one_round(root: Path, name: str, *, committing: bool) -> float:
    if committing:
        git(
            root,
            "-c",
            "user.name=B",
            "-c",
            "user.email=",
            "-c",
            "gc.auto=0",
            "commit",
            "-qam",
            name,
        )
    edit(root, name)
    made: list[Workspace] = []
    folder, records = root.with_name(name), root.with_name("records")
    copying = seconds(
        lambda: made.append(create_workspace(root, folder, CopyOptions(records, limit_mb=500)))
    )
    missing = []
    sharing = seconds(lambda: missing.append(share_history(made[0])))
    assert missing == [None], missing
    return sharing / copying
