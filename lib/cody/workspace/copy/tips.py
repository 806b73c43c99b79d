"""Makes a start from the tip of a branch that is not checked out."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from cody.workspace.copy.record import Start
from cody.workspace.copy.selection import (
    INSTRUCTIONS,
    SortedFiles,
    still_closed,
    withheld_part,
)
from cody.workspace.git.calls import git_aside, nul_separated, own_git, users_git
from cody.workspace.git.entries import mode_of, open_content, parents, status_of
from cody.workspace.git.listing import encrypted_files
from cody.workspace.git.objects import read_tree, write_tree

_SUBMODULE = "160000"


def start_at_tip(
    root: Path, present: Start, tip: str, selection: SortedFiles, opened: Sequence[str]
) -> Start:
    """Change the record of the present files into the tip's, and withhold its secrets too.

    Only the files that differ are checked out. The caller holds the record's lock.
    """
    git = users_git(root)
    rows = (row.partition("\t") for row in git.names("ls-tree", "-r", "-z", tip))
    modes = {path: facts.split()[0] for facts, _, path in rows}
    differing = {*git.names("diff-index", "--name-only", "-z", "--relative", tip)}
    files = (it for it in differing if modes.get(it, _SUBMODULE) != _SUBMODULE)
    wanted = _without_secrets(files, selection.withheld)
    recorded = read_tree(present.record, present.commit)
    tree = own_git(present.record).line("rev-parse", present.commit + "^{tree}")
    with tempfile.TemporaryDirectory(prefix="cody-") as folder:
        aside = git_aside(root, Path(folder))
        aside.run("read-tree", tip)
        aside.run("checkout-index", "-z", "--stdin", feed=nul_separated(wanted))
        encrypted = still_closed(encrypted_files(aside, wanted), opened)
        selection.encrypted += encrypted
        selection.withheld.update(encrypted)
        with write_tree(present.record, tree) as writer:
            for path in recorded:
                if path in differing or not _stays(path, modes):
                    writer.remove(path)
            for path in {*wanted} - {*encrypted}:
                if (status := status_of(aside.cwd / path)) and (mode := mode_of(status)):
                    with open_content(aside.cwd / path, mode) as content:
                        writer.put(path, mode, content)
    return Start(present.record, writer.commit)


def _without_secrets(paths: Iterable[str], withheld: Iterable[str]) -> list[str]:
    kept_out = {name.lower() for name in withheld}
    return [path for path in paths if not withheld_part(path, kept_out)]


def _stays(path: str, committed: Collection[str]) -> bool:
    """Submodules and the user's own notes for agents stay as they are when a branch is left."""
    is_note = path.rpartition("/")[2] in INSTRUCTIONS
    return is_note or any(it in committed for it in (path, *parents(path)))
