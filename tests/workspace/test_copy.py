import os
import time
import tracemalloc

import pytest

from cody.base.core.errors import CodyError
from cody.workspace.apply.writing import apply_patch
from cody.workspace.copy import record, selection
from cody.workspace.copy.create import open_workspace
from cody.workspace.copy.removal import remove_folder
from cody.workspace.git.listing import find_root, project_files
from cody.workspace.patch.frozen import freeze
from tests.support import posix_only, require_sh, write_files
from tests.workspace.trees import Link, Program, edit, exactly, files


def test_the_copy_has_staged_unstaged_and_untracked_work_and_the_original_is_untouched(user, start):
    repo = user.repo({"staged": "1", "edited": "1", "deleted": "1", ".gitignore": "*.log\n"})
    edit(repo, {"staged": "2", "forced.log": "tracked"})
    user.git(repo, "add", "-f", "staged", "forced.log")
    edit(repo, {"edited": "2", "deleted": None, "새 폴더/파일.txt": "새", "debug.log": "x"})
    before = exactly(repo)

    workspace = start(repo)

    assert files(workspace.copy) == {k: v for k, v in files(repo).items() if k != "debug.log"}
    assert exactly(repo) == before
    assert workspace.head == user.git(repo, "rev-parse", "HEAD").strip()
    assert open_workspace(workspace.folder) == workspace


def test_the_worker_has_a_clean_repository_that_needs_nothing_outside_the_copy(user, start):
    repo = user.repo({"a.txt": "one\r\n", ".gitattributes": "* text=auto\n"})
    start(repo)
    edit(repo, {"b.txt": "two\n"})
    copy = start(repo).copy
    remove_folder(user.state / "records")

    user.git(copy, "fsck", "--strict")
    assert user.git(copy, "status", "--porcelain") == ""
    assert user.git(copy, "rev-list", "--count", "HEAD") == "1\n"


@posix_only
def test_the_users_hooks_filters_and_monitor_never_run(user, start):
    repo = user.repo({"a.txt": "$Id$\r\n", ".gitattributes": "* filter=f ident eol=lf\n"})
    program = Program(f"#!/bin/sh\ntouch '{user.folder}/ran'\ncat\n")
    edit(user.folder, {"hooks/post-checkout": program, "hooks/post-index-change": program})
    hook = str(user.folder / "hooks/post-checkout")
    for key in ("filter.f.clean", "filter.f.smudge", "core.fsmonitor"):
        user.git(repo, "config", "--global", key, hook)
    user.git(repo, "config", "--global", "core.hooksPath", user.folder / "hooks")
    edit(repo, {"a.txt": "$Id$\r\nmore\r\n"})

    workspace = start(repo)

    assert files(workspace.copy) == files(repo)
    assert freeze(workspace).changes == []
    assert not (user.folder / "ran").exists()


def test_variables_inherited_from_a_git_hook_do_not_misdirect(user, start, monkeypatch):
    repo, other = user.repo({"mine": ""}), user.repo({"theirs": ""}, name="other")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other))
    assert list(files(start(repo).copy)) == ["mine"]


def test_submodules_and_nested_repositories_come_as_plain_files(user, work, journals):
    require_sh()
    library = user.repo({"lib.py": "1", ".gitignore": "*.o\nnode_modules\n"}, name="library")
    repo = user.repo({"main.py": ""})
    user.git(repo, "submodule", "add", "-q", library, "vendor/lib")
    edit(repo / "vendor/lib", {"new.py": "", "a.o": "", "node_modules/m/i.js": ""})
    user.repo({"tool.py": ""}, name=f"{repo.name}/cloned")

    workspace, patch = work(repo, {"vendor/lib/lib.py": "2"})
    apply_patch(workspace, patch, journals, lambda: None)

    assert {"vendor/lib/new.py", "cloned/tool.py"} <= files(workspace.copy).keys()
    assert not {"vendor/lib/a.o", "vendor/lib/.git"} & files(workspace.copy).keys()
    assert workspace.shared == ("vendor/lib/node_modules",)
    assert (repo / "vendor/lib/lib.py").read_text() == "2"


def test_a_subfolder_of_a_linked_worktree_leads_to_that_worktree(user, start):
    repo, linked = user.repo({"src/a.py": "1"}), user.folder / "linked"
    user.git(repo, "worktree", "add", "-q", linked)
    edit(linked, {"src/a.py": "2"})
    before = exactly(repo)

    assert find_root(linked / "src") == linked
    assert files(start(linked).copy) == {"src/a.py": b"2"}
    assert exactly(repo) == before


def test_a_project_that_the_repository_above_ignores_is_its_own_root(user):
    dotfiles = user.repo({".gitignore": "*\n", "code/app/a.py": ""})
    assert find_root(dotfiles / "code/app") == dotfiles / "code/app"
    with pytest.raises(CodyError, match="is not a folder"):
        find_root(dotfiles / "missing")


def test_a_folder_without_git_is_copied_up_to_the_limit(user, start):
    folder = user.folder / "plain"
    ignored = {"x.log": "", "node_modules/m/i.js": "", "__pycache__/a.pyc": ""}
    write_files(folder, {"a.py": "1", ".gitignore": "*.log", **ignored})
    before = exactly(folder)

    workspace = start(find_root(folder), limit_mb=1)

    assert project_files(folder) == [".gitignore", "a.py"]
    assert (workspace.head, workspace.shared) == (None, ("node_modules",))
    assert exactly(folder) == before
    write_files(folder, {"video": bytes(2**20)})
    with pytest.raises(CodyError, match=r"more than 1 MB.*copy\.limit_mb"):
        start(folder, limit_mb=1)


def test_an_empty_folder_can_be_worked_in(user, work):
    (user.folder / "empty").mkdir()
    assert work(user.folder / "empty", {"first.py": ""})[1].paths == ["first.py"]


def test_too_many_files_are_refused(user, start, monkeypatch):
    monkeypatch.setattr(selection, "FILE_LIMIT", 2)
    with pytest.raises(CodyError, match="more than 2 files"):
        start(user.repo({"a": "", "b": "", "c": ""}))


def test_secrets_are_in_neither_the_copy_nor_the_record(user, start):
    secrets = [".env", "api/.ENV.local", "prod.env", ".secrets/db", "keys/mine.txt", "lost/.env"]
    harmless = [".env.example", "src/app.env/Main.java", "environment.py", ".gitignore"]
    repo = user.repo(dict.fromkeys(secrets, "hunter2") | dict.fromkeys(harmless, "lost/.env\n"))

    workspace = start(repo, keep_out=[repo / "keys/mine.txt", user.state])

    assert sorted(files(workspace.copy)) == sorted(harmless)
    assert set(workspace.withheld) == {*secrets, ".secrets"} - {".secrets/db"}
    objects = ("cat-file", "--batch-all-objects", "--batch")
    assert "hunter2" not in user.git(workspace.start.record, *objects)
    assert freeze(workspace).changes == []


def test_a_state_folder_inside_the_project_is_not_copied_into_itself(user, start):
    write_files(user.home, {"a.py": ""})
    start(user.home, keep_out=[user.state])
    assert list(files(start(user.home, keep_out=[user.state]).copy)) == ["a.py"]


def test_instructions_for_agents_are_copied_even_when_ignored(user, start):
    repo = user.repo({".gitignore": "*.md\n", "CLAUDE.md": "", "api/AGENTS.md": "", "notes.md": ""})
    assert sorted(files(start(repo).copy)) == [".gitignore", "CLAUDE.md", "api/AGENTS.md"]


@posix_only
def test_links_modes_and_odd_names_are_kept_and_no_link_is_followed(user, start):
    odd = dict.fromkeys(['a"b', "new\nline", "back\\slash", ":colon", "-dash", " space "], "x")
    repo = user.repo({**odd, "moved/file": "tracked"})
    write_files(user.folder, {"outside/file": "private"})
    edit(repo, {"moved": Link("../outside"), "run": Program("")})
    os.mkfifo(repo / "pipe")

    copy = start(repo).copy

    assert files(copy) == files(repo)
    assert os.access(copy / "run", os.X_OK)


def test_a_later_start_reads_only_what_changed_even_under_a_kept_time(user, start, monkeypatch):
    repo = user.repo({"same": "1", "edited": "1", "gone/file": "1", "file": "1"})
    times = (repo / "edited").stat()
    clock = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: clock() + 10**10)
    first = start(repo)
    edit(repo, {"gone": "now a file", "file": None, "file/inside": "", "edited": "22"})
    os.utime(repo / "edited", ns=(times.st_atime_ns, times.st_mtime_ns))
    read, put = [], record._put
    monkeypatch.setattr(record, "_put", lambda *given: (read.append(given[1]), put(*given)))

    assert files(start(repo).copy) == files(repo)
    assert sorted(read) == ["edited", "file/inside", "gone"]
    assert freeze(first).changes == []


def test_a_bloated_record_is_replaced_and_still_serves_its_runs(user, start, monkeypatch):
    monkeypatch.setattr(record, "_MOST_PACKS", 0)
    repo = user.repo({"a": "1"})
    first, second = start(repo), start(repo)
    edit(first.copy, {"a": "2"})
    assert first.start.record != second.start.record
    assert freeze(first).paths == ["a"]


def test_a_start_outlives_the_users_git_objects(user, start):
    repo = user.repo({"a": "1\n"})
    workspace = start(repo)
    (repo / ".git").rename(user.folder / "elsewhere")
    edit(workspace.copy, {"a": "2\n"})
    assert "-1\n+2\n" in freeze(workspace).diff.read_text()


def test_a_large_file_is_never_held_in_memory(user, start, journals):
    size = 12 * 2**20
    repo = user.repo({"large": bytes(size)}, commit=False)
    start(user.repo({}, name="to load the modules"))
    tracemalloc.start()
    try:
        workspace = start(repo)
        os.truncate(workspace.copy / "large", size + 1)
        apply_patch(workspace, freeze(workspace), journals, lambda: None)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (repo / "large").stat().st_size == size + 1
    assert peak < size / 3


def test_a_missing_git_and_a_broken_repository_are_named(user, start, monkeypatch):
    repo = user.repo({"a": ""})
    write_files(repo, {".git/index": "damaged" * 9})
    with pytest.raises(CodyError, match=r"git ls-files failed in .*index"):
        start(repo)
    monkeypatch.setenv("PATH", str(user.home))
    with pytest.raises(CodyError, match="git is not on PATH"):
        start(repo)


def test_a_run_folder_of_a_newer_format_is_refused(user, start):
    folder = start(user.repo({})).folder
    write_files(folder, {"workspace.json": '{"format": 99}'})
    with pytest.raises(CodyError, match="newer cody"):
        open_workspace(folder)
