import pytest

from cody.base.core.errors import CodyError, Refused
from cody.workspace.apply.branch import has_uncommitted_work, require_new_branch, write_branch
from cody.workspace.git.calls import current_head
from cody.workspace.git.objects import Blobs
from tests.support import posix_only
from tests.workspace.trees import PNG, POEM, Link, Program, edit, exactly, files


@pytest.fixture
def branch(user, work):
    """`branch(root, edits, ...)` writes the branch `new`, with a commit for each set of edits."""

    def branch(root, *patches):
        made = [work(root, edits) for edits in patches]
        layers = [patch.as_layer(place.folder.name, place.folder) for place, patch in made]
        commits = [(layer, f"제목 {layer.run_id}") for layer in layers]
        return write_branch(
            root, "new", current_head(root), commits, Blobs(user.state), dry_run=False
        )

    return branch


@posix_only
def test_a_branch_has_the_patches_and_none_of_the_uncommitted_work(user, branch):
    root = user.repo({"a": POEM, "old": "moves\n" * 9, "gone": "x"})
    mine = POEM.replace("line 1\n", "mine\n")
    edit(root, {"a": mine, "staged": "s"})
    user.git(root, "add", "staged")
    before, index = files(root), (root / ".git/index").read_bytes()
    first = {"a": mine + "theirs\n", "old": None, "새 이름": "moves\n" * 9}
    second = {"gone": None, "gone/b.png": PNG, "run": Program("#!"), "l": Link("a")}

    commits = branch(root, first, second)

    assert has_uncommitted_work(root)
    assert (files(root), (root / ".git/index").read_bytes()) == (before, index)
    log = user.git(root, "log", "--reverse", "--format=%H %s", "main..new")
    assert log == f"{commits[0]} 제목 run1\n{commits[1]} 제목 run2\n"
    user.git(user.folder, "clone", "-q", "-b", "new", root, "clone")
    assert files(user.folder / "clone") == {
        "a": (POEM + "theirs\n").encode(),
        "새 이름": b"moves\n" * 9,
        "gone/b.png": PNG,
        "run": b"#!",
        "l": "a",
    }
    assert user.git(root, "ls-tree", "new", "run").startswith("100755")


def test_line_ends_are_committed_as_git_add_would(user, branch):
    dos = POEM.replace("\n", "\r\n")
    root = user.repo({"unix": POEM, "checked-out": POEM, "dos": dos})
    user.git(root, "config", "core.autocrlf", "true")
    edit(root, {"checked-out": dos})

    branch(root, {"unix": POEM + "x\n", "checked-out": dos + "x\r\n", "dos": dos + "x\r\n"})

    counts = user.git(root, "diff", "--numstat", "main", "new")
    assert counts == "1\t0\tchecked-out\n1\t0\tdos\n1\t0\tunix\n"


def test_a_patch_that_needs_uncommitted_work_is_refused(user, branch):
    root = user.repo({"a": POEM})
    assert not has_uncommitted_work(root)
    edit(root, {"draft": POEM})
    before = exactly(root)
    with pytest.raises(Refused, match="run2 needs work in draft"):
        branch(root, {"a": "x"}, {"draft": POEM + "x\n"})
    assert exactly(root) == before


def test_a_branch_needs_a_commit_and_a_new_valid_name(user):
    root = user.repo({"a": POEM})
    require_new_branch(root, "cody/고침")
    bad = {"main": "exists already", "main/x": "exists already"}
    bad |= dict.fromkeys(["", "a b", "-f", "HEAD", "@{-1}"], "does not allow")
    for name, why in bad.items():
        with pytest.raises(CodyError, match=why):
            require_new_branch(root, name)
    with pytest.raises(CodyError, match="has no commit"):
        require_new_branch(user.home, "new")
