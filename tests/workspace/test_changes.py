import pytest
from hypothesis import given
from hypothesis import strategies as st

from cody.base.core.errors import CodyError
from cody.workspace.git.changes import (
    FileChange,
    base_commit,
    changes_since,
    range_changes,
    staged_changes,
)
from tests.support import posix_only
from tests.workspace.trees import PNG, POEM, Link, edit, exactly


def test_staged_changes_are_what_the_index_holds(user):
    repo = user.repo({"a": "1", "gone": "g", "old": POEM})
    edit(repo, {"a": "staged", "gone": None, "old": None, "새 이름": POEM})
    user.git(repo, "add", "-A")
    edit(repo, {"a": "not staged", "untracked": ""})
    assert staged_changes(repo) == [
        FileChange("a", b"1", b"staged"),
        FileChange("gone", b"g", None),
        FileChange("새 이름", POEM.encode(), POEM.encode(), "old"),
    ]


def test_a_hook_sees_the_index_of_the_commit_under_way(user, monkeypatch):
    repo, index = user.repo({"a": "1"}, commit=False), str(user.folder / "index")
    user.run("git", "add", "a", cwd=repo, env={"GIT_INDEX_FILE": index})
    assert staged_changes(repo) == []
    monkeypatch.setenv("GIT_INDEX_FILE", index)
    assert staged_changes(repo) == [FileChange("a", None, b"1")]


def test_a_range_has_only_what_its_own_commits_did(user):
    repo = user.repo({"a": "1", "b": "1"})
    fork = base_commit(repo)
    for name, switch in (("b", ["main"]), ("a", ["-c", "topic", fork])):
        user.git(repo, "switch", "-q", *switch)
        edit(repo, {name: "2"})
        user.git(repo, "commit", "-qam", name)

    for commits in ("main..topic", "main...HEAD", " main.. "):
        assert range_changes(repo, commits) == [FileChange("a", b"1", b"2")]
    assert base_commit(repo, "main") == fork


@pytest.mark.parametrize(
    ("commits", "reason"),
    [("main", "not a range"), ("mian..HEAD", "no commit 'mian'"), ("--all..", "no commit")],
)
def test_a_wrong_range_is_explained(user, commits, reason):
    with pytest.raises(CodyError, match=reason):
        range_changes(user.repo({}), commits)


def test_without_git_there_is_no_base_and_nothing_to_compare(user):
    assert base_commit(user.home) is None
    with pytest.raises(CodyError, match="no git repository"):
        staged_changes(user.home)


@posix_only
def test_changes_since_a_commit_span_commits_edits_and_untracked_files(user):
    repo = user.repo({"a": "1", "b": "1", "crlf": "1\n", "old": POEM, ".gitignore": "*.log"})
    base = base_commit(repo)
    edit(repo, {"a": "2"})
    user.git(repo, "commit", "-qam", "Go on")
    edit(repo, {"b": "2", "crlf": "1\r\n", "old": None, "new": POEM, "l": Link("a"), "x.log": ""})
    before = exactly(repo)

    assert changes_since(repo, base) == [
        FileChange("a", b"1", b"2"),
        FileChange("b", b"1", b"2"),
        FileChange("l", None, b"a", is_link=True),
        FileChange("new", POEM.encode(), POEM.encode(), "old"),
    ]
    assert exactly(repo) == before


def test_lines_are_numbered_and_line_ends_marks_and_binaries_add_none():
    change = FileChange("a", b"one\ntwo\nthree\n", "\ufeffone\r\n둘\r\nthree\r\nfour".encode())
    assert change.added_lines() == [(2, "둘"), (4, "four")]
    assert change.removed_lines() == [(2, "two")]
    assert FileChange("a", None, PNG).added_lines() == []


def test_a_long_file_of_repeated_lines_is_compared_too():
    body = b"}\n{\n" * 50_000
    change = FileChange("a", b"old\n" + body, body + b"new\n")
    assert (change.removed_lines(), change.added_lines()) == ([(1, "old")], [(100_001, "new")])


@given(*[st.lists(st.sampled_from(["", "a", "b", "c"]), max_size=12)] * 2)
def test_the_lines_that_are_neither_added_nor_removed_are_the_same(old, new):
    change = FileChange("a", *("".join(f"{x}\n" for x in side).encode() for side in (old, new)))
    assert without(old, change.removed_lines()) == without(new, change.added_lines())


def without(lines, numbered):
    return [text for number, text in enumerate(lines, 1) if (number, text) not in numbered]
