import contextlib

import pytest

from cody.base.core.errors import CodyError, Refused
from cody.workspace.apply.commit import commit_earlier_edits, commit_patch
from cody.workspace.apply.writing import apply_patch, undo_patch
from tests.points import fault
from tests.support import posix_only
from tests.workspace.trees import Program, edit, files


@pytest.fixture
def commit(journals):
    def commit(workspace, patch):
        earlier = commit_earlier_edits(workspace, patch)
        apply_patch(workspace, patch, journals, lambda: None)
        return earlier, commit_patch(workspace, patch, '고침 "$(x)"')

    return commit


def shown(user, repo, commit):
    return user.git(repo, "show", "--format=%s", "--name-status", "--no-renames", commit).split()


def test_earlier_edits_come_first_and_other_staged_work_stays_staged(user, work, commit):
    repo = user.repo({"a": "1", "gone": "g", "staged": "1", "n1": "1"})
    edit(repo, {"a": "mine", "draft": "mine", "staged": "2", "n1": "2"})
    user.git(repo, "add", "staged")

    earlier, workers = commit(*work(repo, {"a": "2", "draft": "2", "gone": None, "n[1]": "n"}))

    assert shown(user, repo, earlier)[-4:] == ["M", "a", "A", "draft"]
    assert user.git(repo, "show", f"{earlier}:a") == "mine"
    assert " ".join(shown(user, repo, workers)) == '고침 "$(x)" M a M draft D gone A n[1]'
    assert user.git(repo, "status", "--porcelain") == " M n1\nM  staged\n"


def test_a_file_that_was_only_touched_needs_no_earlier_commit(user, work, commit):
    repo = user.repo({"a": "1\n"})
    user.git(repo, "config", "core.autocrlf", "true")
    edit(repo, {"a": "1\r\n"})
    earlier, workers = commit(*work(repo, {"a": "2\r\n"}))
    assert earlier is None
    assert user.git(repo, "cat-file", "-s", f"{workers}:a") == "2\n"


def test_the_first_commit_of_a_repository_can_be_made(user, work, commit):
    repo = user.repo({"a": "1", "other": ""}, commit=False)
    assert all(commit(*work(repo, {"a": "2"})))
    assert user.git(repo, "status", "--porcelain") == "?? other\n"


def test_a_file_that_becomes_a_folder_and_back_is_committed(user, work, commit):
    repo = user.repo({"a": "1", "b/x": "2"})
    commit(*work(repo, {"a": None, "a/x": "3", "b": "4"}))
    assert user.git(repo, "status", "--porcelain") == ""


@posix_only
def test_a_hook_that_refuses_is_quoted_and_the_index_is_as_it_was(user, work, commit):
    repo = user.repo({"a": "1"})
    edit(repo, {".git/hooks/pre-commit": Program("#!/bin/sh\necho lint failed; exit 1\n")})
    with pytest.raises(CodyError, match="lint failed"):
        commit(*work(repo, {"a": "2", "new": "n"}))
    assert user.git(repo, "status", "--porcelain") == " M a\n?? new\n"


def test_what_cannot_be_committed_is_refused_before_anything_is_applied(user, work):
    repo = user.repo({"a": "1"})
    user.repo({"b": "1"}, name=f"{repo.name}/inner")
    edit(user.folder, {"plain/a": "1"})
    with pytest.raises(Refused, match="no git repository"):
        commit_earlier_edits(*work(user.folder / "plain", {"a": "2"}))
    with pytest.raises(Refused, match="submodule inner"):
        commit_earlier_edits(*work(repo, {"inner/b": "2"}))
    run = work(repo, {"a": "2"})
    edit(repo, {".git/MERGE_HEAD": user.git(repo, "rev-parse", "HEAD")})
    with pytest.raises(Refused, match="under way"):
        commit_earlier_edits(*run)
    edit(repo, {"a": "mine"})
    with pytest.raises(Refused, match="cody rebase"):
        commit_earlier_edits(*run)


def test_what_git_is_in_the_middle_of_is_refused_beforehand(user, work):
    repo = user.repo({"a": "1", "docs/guide": "real"})

    def refused(words, edits=None):
        with pytest.raises(Refused, match=words):
            commit_earlier_edits(*work(repo, edits or {"a": "2"}))

    edit(repo, {".git/index.lock": ""})
    refused("index.lock")
    edit(repo, {".git/index.lock": None})
    user.run("git", "rebase", "--root", "--exec", "false", cwd=repo, expect=1)
    refused("`git rebase` is under way")
    user.git(repo, "rebase", "--abort")
    user.git(repo, "update-index", "--assume-unchanged", "a")
    refused("git tracks a but")
    user.git(repo, "sparse-checkout", "set", "src")
    refused("git tracks docs/guide but", {"docs/guide": "invented"})
    refused("git tracks docs/guide but", {"docs": "a file"})
    assert user.git(repo, "log", "--format=%s") == "Start\n"


@pytest.mark.parametrize("point", ["apply.recorded", "commit.staged", "commit.made"])
def test_an_index_that_is_locked_midway_never_reverts_a_commit(user, work, commit, point):
    repo = user.repo({"a": "1"})
    run, lock = work(repo, {"a": "2"}), repo / ".git/index.lock"
    with fault(user, point, lock.touch):
        if point != "commit.made":
            with pytest.raises(CodyError, match=r"index\.lock"):
                commit(*run)
        else:
            commit(*run)
    lock.unlink()
    assert user.git(repo, "status", "--porcelain") == ("" if point == "commit.made" else " M a\n")


@posix_only
@pytest.mark.parametrize(
    ("ending", "committed"), [("exit 1", "2\n"), ("git add a", "2\n"), ("never", "1\n")]
)
def test_a_hook_that_trims_spaces_is_obeyed_and_can_be_undone(
    user, work, commit, journals, ending, committed
):
    repo = user.repo({"a": "1\n"})
    hook = f"#!/bin/sh\nif grep -q ' $' a; then echo 2 > a; {ending}; fi\n"
    edit(repo, {".git/hooks/pre-commit": Program(hook + "exit 1" * (ending == "never"))})
    run = work(repo, {"a": "2  \n"})
    with pytest.raises(CodyError) if ending == "never" else contextlib.nullcontext():
        commit(*run)
    assert user.git(repo, "show", "HEAD:a") == user.git(repo, "show", ":a") == committed
    undo_patch(*run, journals, lambda: None)
    assert files(repo) == {"a": b"1\n"}
