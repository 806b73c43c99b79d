import pytest

from cody.workspace.apply.rebase import rebase
from cody.workspace.copy import history
from cody.workspace.copy.create import CopyOptions
from cody.workspace.copy.history import history_objects, share_history
from cody.workspace.copy.removal import remove_folder
from cody.workspace.patch.frozen import freeze
from cody.workspace.patch.idle import rebuild_copy
from tests.support import require_sh, write_files
from tests.workspace.trees import POEM, exactly


def commit(user, root, files, message):
    write_files(root, files)
    user.git(root, "add", "-A", "--force")
    user.git(root, "commit", "-qm", message)


def subjects(user, copy, *revisions):
    return user.git(copy, "log", "--format=%s", *revisions).splitlines()


def all_objects(user, copy):
    return user.git(copy, "cat-file", "--batch-all-objects", "--batch")


def test_a_copy_has_its_branch_and_the_trunk_and_nothing_else(user, start):
    root = user.repo({"poem.txt": POEM})
    user.git(root, "tag", "-a", "v1", "-m", "One")
    user.git(root, "remote", "add", "origin", "https://me:hunter2@example.invalid/a.git")
    user.git(root, "checkout", "-qb", "private")
    commit(user, root, {".env": "another branch"}, "Private")
    user.git(root, "tag", "private-tag")
    user.git(root, "checkout", "-qb", "기능/one", "main")
    commit(user, root, {"poem.txt": POEM + "more\n"}, "Add a line")
    write_files(root, {"poem.txt": "stashed text"})
    user.git(root, "stash", "-q")
    write_files(root, {"new.txt": "uncommitted\n"})
    before = exactly(root)

    workspace = start(root)
    assert share_history(workspace) is None
    copy = workspace.copy
    assert subjects(user, copy)[1:] == ["Add a line", "Start"]
    assert user.git(copy, "status", "--short", "--branch") == "## 기능/one\n"
    assert user.git(copy, "diff", "--name-only", "main...HEAD").split() == ["new.txt", "poem.txt"]
    assert "summary Add a line" in user.git(copy, "blame", "-p", "-L21,21", "poem.txt")
    assert user.git(copy, "describe").startswith("v1-2-")
    assert user.git(copy, "remote") == user.git(copy, "stash", "list") == ""
    for kept_back in ("stashed text", "another branch", "hunter2"):
        assert kept_back not in all_objects(user, copy)
    user.git(copy, "fsck")
    assert exactly(root) == before
    assert not freeze(workspace).changes


def test_a_later_copy_packs_only_the_new_commits(user, start):
    root = user.repo({"poem.txt": POEM})
    share_history(start(root))
    for _ in range(2):
        commit(user, root, {f"{_}.txt": "new"}, "Later")
        share_history(workspace := start(root))
    user.git(root, "checkout", "-q", "--detach")
    share_history(workspace := start(root))
    assert subjects(user, workspace.copy) == ["Later", "Later", "Start"]
    counted = user.git(history_objects(workspace).parent, "count-objects", "-v")
    assert "in-pack: 8\npacks: 3\n" in counted


@pytest.mark.parametrize("name", [".env", "deploy/운영.env", ".secrets/token", "kept/key.txt"])
def test_a_withheld_file_that_was_once_committed_costs_only_itself(user, start, name):
    root = user.repo({"poem.txt": POEM})
    (root / "kept").mkdir()
    assert share_history(start(root, keep_out=["kept"])) is None
    commit(user, root, {name: "the secret", "other.txt": "beside it"}, "Oops")
    user.git(root, "mv", name, "renamed.txt")
    user.git(root, "commit", "-qm", "Rename it")
    user.git(root, "rm", "-q", "renamed.txt")
    user.git(root, "commit", "-qm", "Take it out")
    for _ in ("found", "remembered"):
        workspace = start(root, keep_out=["kept"])
        assert share_history(workspace) is None
        shown = user.git(workspace.copy, "log", "-p")
        assert "+beside it" in shown and "is not available" in shown
        assert "the secret" not in shown + all_objects(user, workspace.copy)


def test_a_secret_that_only_a_merge_added_is_found(user, start):
    root = user.repo({"poem.txt": POEM})
    user.git(root, "checkout", "-qb", "side")
    commit(user, root, {"side.txt": "a"}, "Side")
    user.git(root, "checkout", "-q", "main")
    user.git(root, "merge", "-q", "--no-ff", "--no-commit", "side")
    commit(user, root, {".env": "the secret"}, "Merge")
    assert share_history(workspace := start(root)) is None
    assert "the secret" not in all_objects(user, workspace.copy)


@pytest.mark.parametrize(("lacks", "commits"), [("blob:none", 3), ("tree:0", 1)])
def test_a_partial_clone_gives_what_it_has(user, start, lacks, commits):
    require_sh()
    origin = user.repo({"poem.txt": "old\n"})
    commit(user, origin, {"poem.txt": "newer\n"}, "Second")
    commit(user, origin, {"poem.txt": "newest\n"}, "Third")
    user.git(origin, "config", "uploadpack.allowFilter", "true")
    user.git(user.folder, "clone", "-q", f"--filter={lacks}", origin.as_uri(), "clone")
    before = exactly(clone := user.folder / "clone")
    assert share_history(workspace := start(clone)) is None
    assert len(subjects(user, workspace.copy)) == commits and exactly(clone) == before
    assert "+newest" in user.git(workspace.copy, "log", "-p")


def test_a_repository_with_another_hash_has_its_history(user, start):
    user.env["GIT_DEFAULT_HASH"] = "sha256"
    root = user.repo({"poem.txt": POEM})
    write_files(root, {"new.txt": "uncommitted\n"})
    assert share_history(workspace := start(root)) is None
    assert subjects(user, workspace.copy)[1:] == ["Start"]
    assert user.git(workspace.copy, "status", "--short") == "" and not freeze(workspace).changes


def test_a_shallow_clone_and_its_worktree_have_the_history_that_they_know(user, start):
    require_sh()
    origin = user.repo({"poem.txt": POEM})
    commit(user, origin, {"a.txt": "a"}, "Second")
    clone, tree = user.folder / "clone", user.folder / "tree"
    user.git(user.folder, "clone", "-q", "--depth=1", origin.as_uri(), clone)
    user.git(clone, "worktree", "add", "-q", tree)
    for deepened in (["Second"], ["Second", "Start"]):
        assert share_history(workspace := start(tree)) is None
        assert subjects(user, workspace.copy) == deepened
        user.git(clone, "fetch", "-q", "--deepen=5")


def test_files_checked_out_with_crlf_keep_their_blame(user, start):
    root = user.repo({"poem.txt": POEM, "kept.bat": "a\r\n"})
    user.git(root, "config", "core.autocrlf", "true")
    write_files(root, {"poem.txt": (POEM + "more\n").replace("\n", "\r\n"), "new.txt": "a\r\n"})
    workspace = start(root)
    assert share_history(workspace) is None
    assert user.git(workspace.copy, "status", "--short") == ""
    changed = user.git(workspace.copy, "diff", "--numstat", "HEAD~")
    assert changed == "1\t0\tnew.txt\n1\t0\tpoem.txt\n"
    assert not freeze(workspace).changes


def test_no_commit_is_no_fault_and_a_huge_history_is_bounded(user, start, monkeypatch):
    assert share_history(start(user.repo({"a": "a"}, name="fresh", commit=False))) is None
    monkeypatch.setattr(history, "SIZE_LIMIT", -1)
    monkeypatch.setattr(history, "DEPTH", 2)
    root = user.repo({"a": "a"})
    commit(user, root, {"film": "x" * 2_000_000}, "Large")
    commit(user, root, {"film": "small"}, "Small")
    assert share_history(workspace := start(root)) is None
    assert subjects(user, workspace.copy) == ["Small", "Large"]
    assert "xxxx" not in user.git(workspace.copy, "log", "-p")
    commit(user, root, {"a": "b"}, "Later")
    assert share_history(workspace := start(root)) is None
    assert subjects(user, workspace.copy) == ["Later", "Small", "Large"]


def test_a_rebased_copy_and_a_rebuilt_one_have_the_history_again(user, start):
    root = user.repo({"poem.txt": POEM})
    share_history(workspace := start(root))
    write_files(workspace.copy, {"poem.txt": POEM + "more\n"})
    commit(user, root, {"new.txt": "new"}, "Meanwhile")
    workspace, _ = rebase(
        workspace, freeze(workspace), CopyOptions(user.state / "records", limit_mb=500)
    )
    for _ in ("rebased", "rebuilt"):
        assert subjects(user, workspace.copy) == ["Meanwhile", "Start"]
        assert user.git(workspace.copy, "status", "--short") == " M poem.txt\n"
        remove_folder(workspace.copy)
        rebuild_copy(workspace)
