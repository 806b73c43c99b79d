"""Dropping the copy of a run that is not working, and making it again."""

import pytest

from cody.base.core.errors import CodyError
from cody.environment.links import link_shared
from cody.workspace.apply.rebase import rebase
from cody.workspace.copy.built import Built, built_names, built_snapshot, keep_built
from cody.workspace.copy.create import CopyOptions, open_workspace
from cody.workspace.patch.frozen import freeze
from cody.workspace.patch.idle import drop_built, drop_copy, rebuild_copy
from tests.points import fault
from tests.support import posix_only
from tests.workspace.test_journal import EDITS, OLD
from tests.workspace.trees import POEM, edit, files

IGNORING = {".gitignore": "node_modules\nlib/\ntarget/\n.coverage\n", "node_modules/m/i.js": ""}


@posix_only
def test_a_dropped_copy_comes_back_as_it_was_whatever_became_of_the_project(user, work):
    repo = user.repo({**OLD, **IGNORING})
    workspace, patch = work(repo, EDITS)
    before = files(workspace.copy)
    edit(workspace.copy, {"__pycache__/a.pyc": "", ".coverage": "", "target/CACHEDIR.TAG": ""})
    with fault(user, "copy.dropping", "interrupt"), pytest.raises(KeyboardInterrupt):
        drop_copy(workspace)
    edit(repo, {"a": "later", "tool": None})
    work(repo, {})
    with fault(user, "copy.rebuilt", "interrupt"), pytest.raises(KeyboardInterrupt):
        rebuild_copy(workspace)
    assert not workspace.copy.exists()

    assert rebuild_copy(workspace) and not rebuild_copy(workspace)

    link_shared(repo, workspace.copy, workspace.shared)
    assert (files(workspace.copy), freeze(workspace)) == (before, patch)
    assert " M a\n" in user.git(workspace.copy, "status", "--porcelain")
    drop_copy(workspace)
    assert not list(workspace.folder.glob("copy*"))


@pytest.mark.parametrize(
    "more", [{"a": "3"}, {"b": None}, {"new": ""}, {"lib/pct.py": ""}, {".git/refs/stash": ""}]
)
def test_a_copy_stays_while_it_holds_what_its_patch_lacks(user, work, more):
    workspace, _ = work(user.repo({"a": "1", "b": "1", **IGNORING}), {"a": "2"})
    edit(workspace.copy, more)
    drop_copy(workspace)
    assert workspace.copy.exists()


def test_no_copy_is_made_from_the_halves_of_an_interrupted_rebase(user, work):
    repo = user.repo({"a": POEM})
    workspace, patch = work(repo, {"a": POEM + "end\n"})
    edit(repo, {"a": "top\n" + POEM})
    with fault(user, "rebase.swapping", "interrupt", 3), pytest.raises(KeyboardInterrupt):
        rebase(workspace, patch, CopyOptions(user.state / "records", limit_mb=9))
    with pytest.raises(CodyError, match="Rebase the run"):
        rebuild_copy(open_workspace(workspace.folder))


def test_what_setup_built_outlives_the_copy_until_it_is_dropped_too(user, work):
    workspace, _ = work(user.repo({"a": "1"}), {"a": "2"})
    edit(workspace.copy, {"deps/tool": "t"})
    keep_built(workspace, Built("make deps", workspace.start.commit, None, [], {}), ["a"])
    drop_built(workspace)
    drop_copy(workspace)
    assert rebuild_copy(workspace)
    built_snapshot(workspace).restore(built_names(workspace))
    assert files(workspace.copy) == {"a": b"2", "deps/tool": b"t"}
    assert user.git(workspace.copy, "status", "--porcelain") == " M a\n"

    drop_copy(workspace)
    drop_built(workspace)
    assert not list(workspace.folder.glob("built*"))
