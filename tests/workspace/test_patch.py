import os
import sys

import pytest

from cody.base.core.errors import CodyError
from cody.workspace.copy.removal import remove_folder
from cody.workspace.patch.frozen import (
    Change,
    empty_patch,
    freeze,
    load_patch,
    patch_changes,
    reset_copy,
)
from tests.support import posix_only, write_files
from tests.workspace.trees import PNG, POEM, Link, Program, edit, exactly, files


def test_each_kind_of_change_is_named_and_counted(user, work):
    repo = user.repo({"a.py": "1\n2\n", "gone": "x\n", "old name": POEM, "logo.png": PNG})
    edits = {"a.py": "1\n3\n4\n", "gone": None, "logo.png": PNG[::-1], "새.txt": "새\n"}
    workspace, patch = work(repo, {**edits, "old name": None, "new name": POEM + "end\n"})

    assert patch.changes == [
        Change("a.py", "modified", None, False, 2, 1),
        Change("gone", "deleted", None, False, 0, 1),
        Change("logo.png", "modified", None, True, 0, 0),
        Change("new name", "renamed", "old name", False, 1, 0),
        Change("새.txt", "added", None, False, 1, 0),
    ]
    assert "+++ b/새.txt\n@@ -0,0 +1 @@\n+새\n" in patch.diff.read_text(encoding="utf-8")
    remove_folder(workspace.copy)
    assert load_patch(workspace) == patch
    moved = patch_changes(workspace, patch)[3]
    assert (moved.renamed_from, moved.added_lines()) == ("old name", [(21, "end")])


def test_the_patch_is_the_same_under_any_config_and_the_worker_cannot_shape_it(user, work):
    repo = user.repo({"a.py": POEM})
    edits = {"a.py": POEM + "more\n", ".gitattributes": "* -diff\n"}
    plain = work(repo, edits)[1]
    config = "[diff]\nnoprefix=true\nexternal=false\ncontext=9\n[color]\nui=always\n"
    write_files(user.home, {".gitconfig": config})

    configured = work(repo, {**edits, ".git/config": config, ".git/info/exclude": "*"})[1]

    assert "+++ b/a.py\n" in plain.diff.read_text()
    assert (configured.hash, configured.diff.read_bytes()) == (plain.hash, plain.diff.read_bytes())
    assert (user.home / ".gitconfig").read_text() == config


def test_the_hash_follows_the_content_whatever_the_worker_does_to_git_and_times(user, start):
    workspace = start(user.repo({"a": "1"}))
    assert empty_patch(workspace) == freeze(workspace)
    hashes, times = {freeze(workspace).hash}, (workspace.copy / "a").stat()
    for content in ("2", "3"):
        edit(workspace.copy, {"a": content})
        os.utime(workspace.copy / "a", ns=(times.st_atime_ns, times.st_mtime_ns))
        remove_folder(workspace.copy / ".git")
        hashes.add(freeze(workspace).hash)
    assert len(hashes) == 3


def test_new_files_that_git_ignores_are_listed(user, work):
    repo = user.repo({".gitignore": "*.log\n!keep.log\n", "src/a.py": ""})
    write_files(user.home, {".config/git/ignore": "\ufeff*.swp\r\n"})
    write_files(repo, {".git/info/exclude": "scratch/"})
    ignored = ["a.log", "new/deep/b.log", "src/a.swp", "scratch/x", "src/__pycache__/a.pyc"]
    edits = dict.fromkeys([*ignored, "keep.log", "new/.git/config", "new/deep/c.py"], "")

    patch = work(repo, edits)[1]

    assert patch.paths == ["keep.log", "new/deep/c.py"]
    assert patch.ignored == [
        *("a.log", "new/.git/", "new/deep/b.log", "scratch/", "src/__pycache__/", "src/a.swp")
    ]


@posix_only
def test_pipes_locked_files_and_links_in_the_copy_neither_block_nor_leak(user, start):
    write_files(user.folder, {"outside/a": "private"})
    workspace = start(user.repo({"d/a": "1", "p": "1"}))
    edit(workspace.copy, {"d": Link(str(user.folder / "outside")), "p": None, ":locked/f": "x"})
    os.mkfifo(workspace.copy / "p")
    os.mkfifo(workspace.copy / ".gitignore")
    (workspace.copy / ":locked/f").chmod(0)
    (workspace.copy / ":locked").chmod(0)

    patch = freeze(workspace)

    assert (list(patch.before), list(patch.after)) == (["d/a", "p"], [":locked/f", "d"])
    assert "private" not in patch.diff.read_text()


def test_a_huge_file_is_refused_by_name_and_the_last_patch_stays(user, work):
    workspace, patch = work(user.repo({}), {"a": "1"})
    with (workspace.copy / "huge.bin").open("wb") as file:
        file.truncate(101 * 2**20)
    with pytest.raises(CodyError, match=r"limit of 100 MB, and huge\.bin alone has 101 MB"):
        freeze(workspace)
    assert load_patch(workspace) == patch


@posix_only
def test_reset_removes_what_tests_left_and_mends_what_they_broke(user, work):
    repo = user.repo({".gitignore": "*.log\n", "a": "1", "b": "1", "d/c": "1", "gone": "1"})
    workspace, patch = work(repo, {"a": "2", "run": Program("x"), "gone": None, "mine.log": ""})
    frozen = files(workspace.copy)
    write_files(user.folder, {"outside/c": "private"})
    outside = exactly(user.folder / "outside")
    mess = {"a": "3", "b": None, "b/x": "", "run": None, "gone": "back", "out/report": ""}
    edit(workspace.copy, {**mess, "t.log": "", "d": Link(str(user.folder / "outside"))})

    reset_copy(workspace, patch)

    assert files(workspace.copy) == frozen
    assert not (workspace.copy / "out").exists()
    assert freeze(workspace) == patch
    assert exactly(user.folder / "outside") == outside


@posix_only
def test_folders_nested_past_the_limit_are_refused_and_can_be_removed(user, start):
    workspace = start(user.repo({"a": "1"}))
    edit(workspace.copy, {"d/" * 64 + "file": "1"})
    patch = freeze(workspace)
    nest = "import os\nfor _ in range(3000): os.mkdir('deep'); os.chdir('deep')"
    user.run(sys.executable, "-c", nest, cwd=workspace.copy)

    with pytest.raises(CodyError, match="more than 64 deep, below deep/deep/"):
        freeze(workspace)
    reset_copy(workspace, patch)
    assert freeze(workspace).hash == patch.hash
