"""A project with a policy of its own, below the top of its repository."""

import pytest

from cody.base.core.roots import project_root
from cody.workspace.apply.commit import commit_earlier_edits, commit_patch
from cody.workspace.apply.writing import apply_patch
from cody.workspace.git.changes import changes_since
from cody.workspace.git.listing import find_root
from tests.workspace.trees import edit, files

TOP_RULES = """\
# a/comment
*.log
!keep.log
/top-only
/apps/pkg/anchored
apps/*/built/
**/gen/*.c
apps/**/deep
other/pkg/spared
**/pkg/named
node_modules/
"""
NEW = """a.log keep.log top-only anchored sub/anchored built/x sub/built/x gen/a.c sub/gen/a.c
    gen/a.h deep sub/deep spared named sub/named middle sub/middle private plain"""


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        ("repo/src", "repo"),
        ("repo/pkg/src", "repo/pkg"),
        ("repo/pkg/inner/src", "repo/pkg/inner"),
        ("repo/ruled/src", "repo/ruled"),
        ("plain/src", "plain"),
        ("bare/src", "bare/src"),
    ],
)
def test_hooks_and_commands_find_the_same_project(user, inside, expected):
    user.repo({"pkg/cody.toml": "", "ruled/.cody/rules/a.rules": ""}, name="repo")
    user.repo({}, name="repo/pkg/inner", commit=False)
    edit(user.folder, {"plain/cody.toml": "", f"{inside}/file": ""})
    folder = user.folder / inside
    assert project_root(folder) == str(find_root(folder)) == str(user.folder / expected)


def test_the_copy_and_the_patch_ignore_what_git_ignores(user, work):
    rules = {".gitignore": TOP_RULES.replace("\n", "\r\n"), "apps/.gitignore": "pkg/middle\n"}
    repo = user.repo({**rules, "apps/pkg/cody.toml": "", "outside": ""})
    root = repo / "apps/pkg"
    edit(repo, {".git/info/exclude": "/apps/pkg/private", "apps/pkg/node_modules/m/i.js": ""})
    edit(root, {"old.log": ""})

    workspace, patch = work(root, dict.fromkeys(NEW.split(), "new"))

    assert workspace.shared == ("node_modules",) and "old.log" not in files(workspace.copy)
    assert workspace.head == user.git(repo, "rev-parse", "HEAD").strip()
    edit(root, dict.fromkeys(NEW.split(), "new"))
    assert patch.paths == user.git(root, "ls-files", "-o", "--exclude-standard").split()
    assert 5 < len(patch.paths) < len(NEW.split()) - 5


def test_changes_and_commits_keep_to_the_project(user, work, journals):
    repo = user.repo({"a": "top", "pkg/a": "1", "pkg/gone": "g", "pkg/cody.toml": ""})
    root = repo / "pkg"
    edit(repo, {"a": "staged", "pkg/a": "mine"})
    user.git(repo, "add", "a")
    assert [(it.path, it.after) for it in changes_since(root, "HEAD")] == [("a", b"mine")]
    run = work(root, {"a": "2", "gone": None, "new": "n"})

    commit_earlier_edits(*run)
    apply_patch(*run, journals, lambda: None)
    commit_patch(*run, "Patch")

    shown = user.git(repo, "show", "--format=", "--name-status").split()
    assert shown == ["M", "pkg/a", "D", "pkg/gone", "A", "pkg/new"]
    assert user.git(repo, "status", "--porcelain") == "M  a\n"
