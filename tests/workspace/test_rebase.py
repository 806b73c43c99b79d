import os
from functools import partial

import pytest

from cody.base.core.errors import Refused
from cody.workspace.apply.rebase import rebase
from cody.workspace.apply.writing import apply_patch
from cody.workspace.copy.create import CopyOptions, open_workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.patch.frozen import freeze, load_patch
from tests.points import fault
from tests.support import posix_only
from tests.workspace.trees import PNG, POEM, Link, Program, edit, exactly, files

TOP, END = POEM.replace("line 1\n", "top\n"), POEM.replace("line 20", "end")
BOTH = TOP.replace("line 20", "end")


@pytest.fixture
def rebased(user):
    return partial(rebase, options=CopyOptions(user.state / "records", limit_mb=9))


def crlf(text):
    return text.replace("\n", "\r\n")


def test_both_sides_edits_survive_in_the_same_copy(user, work, rebased, journals):
    repo = user.repo({"a": crlf(POEM), "old": POEM, "same": "1", "gone": "g", "other": "1"})
    edit(repo, {".gitignore": ".venv", ".venv/tool": "t"})
    edits = {"a": crlf(TOP), "old": None, "new": TOP, "same": "2", "gone": None, "added": "n"}
    first, stale = work(repo, edits)
    edit(first.folder, {"task.md": "kept"})
    edit(repo, {"a": crlf(END), "old": END, "same": "2", "gone": None, "other": "mine"})

    workspace, patch = rebased(first, stale)

    assert (workspace.copy, patch.paths) == (first.copy, ["a", "added", "new", "old"])
    assert (workspace.copy / "other").read_text() == "mine"
    assert workspace.shared == (".venv",) and (workspace.folder / "task.md").exists()
    assert freeze(workspace) == patch
    apply_patch(workspace, patch, journals, lambda: None)
    assert (files(repo)["a"], files(repo)["new"]) == (crlf(BOTH).encode(), BOTH.encode())


@pytest.mark.parametrize(
    ("workers", "users", "named"),
    [
        ({"a": TOP}, {"a": POEM.replace("line 1\n", "mine\n")}, "a"),
        ({"a": TOP}, {"a": None}, "a"),
        ({"a": None}, {"a": END}, "a"),
        ({"new": "1"}, {"new": "2"}, "new"),
        ({"new/file": "1"}, {"new": "2"}, "new/file"),
        ({"logo": PNG + b"1"}, {"logo": b"2" + PNG}, "logo"),
        ({"a": Link("logo")}, {"a": END}, "a"),
        ({".env": "1"}, {".env": "2"}, ".env"),
    ],
)
def test_a_conflict_names_the_file_and_changes_nothing(user, work, rebased, workers, users, named):
    repo = user.repo({"a": POEM, "logo": PNG})
    workspace, patch = work(repo, {**workers, "harmless": "h"})
    edit(repo, users)
    before = exactly(repo), exactly(workspace.folder)
    with pytest.raises(Refused, match=f"later edits in {named}. Nothing"):
        rebased(workspace, patch)
    assert (exactly(repo), exactly(workspace.folder)) == before


@posix_only
@pytest.mark.parametrize(("workers", "users"), [(Program(POEM), END), (END, Program(POEM))])
def test_one_side_edits_and_the_other_makes_executable(user, work, rebased, workers, users):
    repo = user.repo({"a": POEM})
    first, stale = work(repo, {"a": workers})
    edit(repo, {"a": users})
    merged = rebased(first, stale)[0].copy / "a"
    assert (merged.read_text(), os.access(merged, os.X_OK)) == (END, True)


def test_a_run_whose_copy_is_gone_gets_a_new_one(user, work, rebased):
    workspace, patch = work(user.repo({"a": "1"}), {"a": "2"})
    remove_folder(workspace.copy)
    remove_folder(user.state / "records")
    assert rebased(workspace, patch)[1].hash == patch.hash
    assert files(workspace.copy) == {"a": b"2"}


def test_work_that_the_patch_lacks_comes_along_and_joins_it_once_it_is_not_ignored(
    user, work, rebased
):
    repo = user.repo({".gitignore": "lib/\n*.txt\n"})
    run = work(repo, {"lib/pct.py": "1", "notes.txt": "n"})
    edit(repo, {".gitignore": "*.txt\n"})
    workspace, patch = rebased(*run)
    assert (patch.paths, patch.ignored) == (["lib/pct.py"], ["notes.txt"])
    assert (workspace.copy / "notes.txt").read_text() == "n"


@pytest.mark.parametrize(
    ("point", "visit"), [("swapping", 1), ("swapping", 2), ("swapping", 3), ("swapped", 1)]
)
def test_an_interrupted_rebase_has_voided_the_evidence_and_the_next_mends_it(
    user, work, rebased, point, visit
):
    repo, voided = user.repo({"a": POEM}), []
    first, stale = work(repo, {"a": TOP})
    edit(repo, {"a": END})
    with fault(user, f"rebase.{point}", "interrupt", visit), pytest.raises(KeyboardInterrupt):
        rebased(first, stale, before_swap=lambda: voided.append(load_patch(first).hash))
    assert voided == [stale.hash]
    left = open_workspace(first.folder)
    assert files(rebased(left, load_patch(left))[0].copy) == {"a": BOTH.encode()}
