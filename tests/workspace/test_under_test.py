"""The copy while cody tests it: the start plus the patch, and nothing else."""

from cody.workspace.patch.frozen import freeze, under_test
from tests.support import tree_bytes, write_files

START = {".gitignore": "lib/\n*.log\nnode_modules/\n", "a.py": "old", "gone.py": "x"}
EDITS = {"a.py": "new", "gone.py": None, "test_a.py": "t", "lib/pct.py": "p", "out/1.log": "l"}


def names(workspace):
    return sorted(path.name for path in workspace.copy.iterdir() if path.name != ".git")


def test_ignored_work_is_away_during_the_tests_and_back_afterwards(user, work):
    repo = user.repo(START)
    write_files(repo, {"node_modules/left/index.js": "1"})
    workspace, _ = work(repo, EDITS)
    as_left = tree_bytes(workspace.copy)
    with under_test(workspace):
        assert names(workspace) == [".gitignore", "a.py", "node_modules", "test_a.py"]
        write_files(workspace.copy, {"lib/other.py": "by a test", "a.py": "spoilt", "junk": ""})
    assert tree_bytes(workspace.copy) == as_left
    with under_test(workspace, only={"test_a.py"}):
        assert names(workspace) == [".gitignore", "a.py", "gone.py", "node_modules", "test_a.py"]
        assert (workspace.copy / "a.py").read_text() == "old"
    assert tree_bytes(workspace.copy) == as_left


def test_a_copy_that_was_left_on_the_old_source_does_not_replace_the_patch(user, work):
    workspace, patch = work(user.repo(START), EDITS)
    never_left = under_test(workspace, only=())
    never_left.__enter__()
    assert (workspace.copy / "a.py").read_text() == "old"
    assert freeze(workspace) == patch
    assert (workspace.copy / "lib/pct.py").read_text() == "p"
