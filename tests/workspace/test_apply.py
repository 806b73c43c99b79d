import dataclasses
import errno
import json
import os
import shutil
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cody.base.core.errors import CodyError, Refused
from cody.workspace.apply import journal
from cody.workspace.apply.writing import apply_patch, drift, undo_patch, unsafe_paths
from cody.workspace.copy.create import open_workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.copy.safety import is_safe_path
from cody.workspace.patch.frozen import freeze, load_patch
from tests.support import posix_only, tree_bytes, write_files
from tests.workspace.trees import PNG, POEM, Link, Program, edit, exactly, files


def nothing():
    pass


NAMES = st.lists(st.sampled_from(["a", "b", "한 글"]), min_size=1, max_size=3).map("/".join)
CONTENTS = st.sampled_from(["", POEM, POEM + "x\r\n", PNG, Program(POEM), Link("nowhere")])
TREES = st.dictionaries(NAMES, CONTENTS, max_size=6).map(
    lambda tree: {k: v for k, v in tree.items() if not any(o.startswith(k + "/") for o in tree)}
)


@posix_only
@settings(max_examples=25)
@given(old=TREES, new=TREES)
def test_any_tree_becomes_any_other_and_comes_back_exactly(user, start, journals, old, new):
    root = user.folder / "project"
    remove_folder(root)
    root.mkdir()
    edit(root, old)
    before, workspace = exactly(root), start(root)
    edit(workspace.copy, dict.fromkeys(os.listdir(workspace.copy)))
    edit(workspace.copy, new)
    patch = freeze(workspace)

    apply_patch(workspace, patch, journals, nothing)
    assert tree_bytes(root) == tree_bytes(workspace.copy)
    undo_patch(workspace, patch, journals, nothing)
    assert exactly(root) == before


def test_crlf_with_autocrlf_and_uncommitted_edits_keeps_every_other_byte(user, work, journals):
    repo = user.repo({"a.txt": "one\r\ntwo\r\n"})
    user.git(repo, "config", "core.autocrlf", "true")
    edit(repo, {"a.txt": "one\r\ntwo\r\nmine\n"})
    workspace, patch = work(repo, {"a.txt": "ONE\r\ntwo\r\nmine\n", "logo.png": PNG})
    git = exactly(repo / ".git")

    assert drift(workspace, patch) == []
    apply_patch(workspace, patch, journals, nothing)

    assert files(repo) == {"a.txt": b"ONE\r\ntwo\r\nmine\n", "logo.png": PNG}
    assert exactly(repo / ".git") == git


def test_before_the_first_commit_and_without_the_copy_all_works(user, work, journals):
    repo = user.repo({"a": "1"}, commit=False)
    workspace, patch = work(repo, {"a": "2"})
    remove_folder(workspace.copy)
    remove_folder(workspace.start.record)

    for step, content in [(apply_patch, b"2"), (undo_patch, b"1"), (apply_patch, b"2")]:
        step(workspace, patch, journals, nothing)
        assert files(repo) == {"a": content}
    assert workspace.head is None
    assert user.git(repo, "rev-list", "--all") == ""
    assert os.listdir(journals) == []


@posix_only
def test_permissions_and_empty_folders_are_the_users(user, work, journals):
    repo = user.repo({"private": "1", "tool": "1", "keys/only": POEM})
    (repo / "empty").mkdir()
    for name, bits in {"private": 0o600, "tool": 0o640, "keys/only": 0o400, "keys": 0o700}.items():
        (repo / name).chmod(bits)
    before = exactly(repo)
    edits = {"private": "2", "tool": Program("1"), "keys": None, "empty/moved": POEM}
    workspace, patch = work(repo, edits)

    apply_patch(workspace, patch, journals, nothing)
    modes = {name: stat.S_IMODE((repo / name).stat().st_mode) for name in files(repo)}
    assert modes == {"private": 0o600, "tool": 0o750, "empty/moved": 0o400}
    assert not (repo / "keys").exists()
    undo_patch(workspace, patch, journals, nothing)
    assert exactly(repo) == before


@pytest.mark.parametrize(
    ("later", "drifted"),
    [
        ({"edited": "mine"}, "edited"),
        ({"edited": None}, "edited"),
        ({"deleted": "mine"}, "deleted"),
        ({"new/file": "mine"}, "new/file"),
        ({"new": "a file in the way"}, "new/file"),
        ({"folder/mine": ""}, "folder"),
        pytest.param({"new": Link("..")}, "new/file", marks=posix_only),
        pytest.param({"edited": Link("1")}, "edited", marks=posix_only),
    ],
)
def test_drift_refuses_the_whole_patch(user, work, journals, later, drifted):
    repo = user.repo({"edited": "1", "deleted": "d", "folder/a": "a"})
    edits = {"edited": "2", "deleted": None, "new/file": "n", "folder": "now a file"}
    workspace, patch = work(repo, edits)
    edit(repo, later)
    before = exactly(repo)

    assert drift(workspace, patch) == [drifted]
    with pytest.raises(Refused, match=f"{drifted}.*cody rebase"):
        apply_patch(workspace, patch, journals, pytest.fail)
    assert exactly(repo) == before


def test_other_files_and_a_moved_head_are_no_drift(user, work):
    repo = user.repo({"a": "1", "b": "1"})
    workspace, patch = work(repo, {"a": "2"})
    edit(repo, {"a": "1", "b": "mine"})
    user.git(repo, "commit", "-qam", "Go on")
    assert drift(workspace, patch) == []


def test_a_withheld_file_is_never_overwritten(user, work):
    assert drift(*work(user.repo({".env": "mine"}), {".env": "made up"})) == [".env"]


def test_undo_refuses_rather_than_lose_a_later_edit(user, work, journals):
    repo = user.repo({"a": "1", "b": "b"})
    workspace, patch = work(repo, {"a": "2", "b": None, "c": "c"})
    apply_patch(workspace, patch, journals, nothing)
    edit(repo, {"a": "mine", "b": "mine too"})
    before = exactly(repo)
    with pytest.raises(Refused, match="applied: a, b"):
        undo_patch(workspace, patch, journals, pytest.fail)
    assert exactly(repo) == before


@pytest.mark.parametrize("path", ["../x", "/x", "a/../../x", ".git/config", "a/.GIT/x", "git~1/x"])
def test_no_name_leads_out_or_into_git(user, work, journals, path):
    workspace, patch = work(user.repo({}), {"x": ""})
    forged = dataclasses.replace(patch, after={path: patch.after["x"]})
    with pytest.raises(Refused, match="leads out of the project"):
        apply_patch(workspace, forged, journals, pytest.fail)


def test_other_spellings_of_git_are_unsafe_and_its_neighbours_are_not():
    assert not any(map(is_safe_path, [".git./x", ".git /x", ".g\u200cit/x", ".git::$DATA/x"]))
    assert all(map(is_safe_path, [".gitignore", ".github/x", "a..b", "my.git/x"]))


@posix_only
def test_no_link_leads_out_or_into_git(user, work):
    repo = user.repo({"a": ""})
    edit(repo, {"out": Link("..")})
    safe = {"d/up": "../a", "here": ".", "dangling": "not/yet"}
    unsafe = {"1": "..", "2": str(user.home), "3": "here/..", "4": ".git/hooks", "5": "out/x"}
    edits = {name: Link(target) for name, target in (safe | unsafe).items()}
    assert unsafe_paths(*work(repo, edits)) == list(unsafe)


def test_a_full_disk_halfway_leaves_the_tree_as_it_was(user, work, journals, monkeypatch):
    repo = user.repo({"a": "1", "gone/b": "b", "z": "1"})
    workspace, patch = work(repo, {"a": "2", "gone": None, "new/c": "c", "z": "last"})
    before, copy = exactly(repo), shutil.copyfileobj

    def fill_up(source, target):
        if source.peek().startswith(b"last"):
            raise OSError(errno.ENOSPC, "No space left on device")
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfileobj", fill_up)
    with pytest.raises(CodyError, match="Cannot apply the patch: No space left"):
        apply_patch(workspace, patch, journals, pytest.fail)
    assert exactly(repo) == before
    assert os.listdir(journals) == []


def test_a_ledger_that_refuses_takes_the_files_back(user, work, journals):
    repo = user.repo({"a": "1"})
    workspace, patch = work(repo, {"a": "2"})
    with pytest.raises(ZeroDivisionError):
        apply_patch(workspace, patch, journals, lambda: 1 / 0)
    assert files(repo) == {"a": b"1"}


def test_a_file_saved_during_the_apply_is_kept(user, work, journals, monkeypatch):
    repo = user.repo({"a": "1", "b": "1"})
    workspace, patch = work(repo, {"a": "2", "b": "2"})
    place = journal.place
    monkeypatch.setattr(journal, "place", lambda *to: (place(*to), edit(repo, {"b": "mine"})))
    with pytest.raises(Refused, match="Edited just now: b"):
        apply_patch(workspace, patch, journals, pytest.fail)
    assert files(repo) == {"a": b"1", "b": b"mine"}


def test_a_damaged_way_back_stops_the_apply(user, work, journals):
    repo = user.repo({"a": "1"})
    workspace, patch = work(repo, {"a": "2"})
    write_files(workspace.folder / "blobs", {patch.before["a"].blob: "x"})
    with pytest.raises(Refused, match="damaged"):
        apply_patch(workspace, patch, journals, pytest.fail)
    assert files(repo) == {"a": b"1"}


def test_a_run_folder_of_format_1_applies(user, journals):
    repo, folder = user.repo({"a": "1\n"}), user.state / "run"
    one, two = (
        "d00491fd7e5bb6fa28c517a0bb32b8b506539d4d",
        "0cfbf08886fca9a91cb753ec8734c84fcbe52c9f",
    )
    workspace = f"""{{"format": 1, "root": {json.dumps(str(repo))}, "shared": [], "withheld": [],
        "head": null, "record": "gone.1", "commit": "{"0" * 40}", "ignore_rules": ""}}"""
    patch = f"""{{"format": 1, "ignored": [],
        "before": {{"a": ["100644", "{one}", 2]}}, "after": {{"a": ["100644", "{two}", 2]}},
        "changes": [{{"path": "a", "kind": "modified", "old_path": null, "binary": false,
                      "added": 1, "removed": 1}}]}}"""
    blobs = {f"blobs/{one}": "1\n", f"blobs/{two}": "2\n"}
    write_files(folder, {"workspace.json": workspace, "patch.json": patch, **blobs})

    opened = open_workspace(folder)
    apply_patch(opened, load_patch(opened), journals, nothing)

    assert files(repo) == {"a": b"2\n"}


@pytest.mark.parametrize("command", ["checkout .", "stash -u"])
@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_undo_finishes_what_git_has_put_back(user, work, journals, command, autocrlf):
    repo = user.repo({"pkg/a": "1\n", "pkg/gone": "g\n", "pkg/dirty": "1\n"})
    user.git(repo, "config", "core.autocrlf", autocrlf)
    edit(repo, {"pkg/dirty": "mine\n"})
    before = files(repo)
    run = work(repo / "pkg", {"a": "2\n", "gone": None, "new/file": "n\n", "dirty": "2\n"})
    apply_patch(*run, journals, lambda: None)
    user.git(repo, *command.split())
    undo_patch(*run, journals, lambda: None)
    assert files(repo) == before


def test_undo_still_spares_an_edit_that_was_committed_since(user, work, journals):
    repo = user.repo({"a": "1"})
    run = work(repo, {"a": "2"})
    apply_patch(*run, journals, lambda: None)
    edit(repo, {"a": "mine"})
    user.git(repo, "commit", "-qam", "Mine")
    with pytest.raises(Refused, match="since the patch was applied: a"):
        undo_patch(*run, journals, pytest.fail)
