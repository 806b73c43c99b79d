"""Locks and files that several processes share."""

import json
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import filelock
import psutil
import pytest

from cody.base.core.files import any_length, is_held, remove, stamp, write_atomically
from cody.base.core.logs import append_line
from cody.environment.links import link_shared
from cody.workspace.copy.removal import folder_size, remove_folder
from tests.confine.programs import SLEEP, windows_only
from tests.support import junctions_required, until, write_files

HOLDER = f"""
import filelock, os, sys
with filelock.FileLock(sys.argv[1]):
    print(os.getpid(), flush=True)
    {SLEEP}
"""


def test_a_lock_is_held_for_as_long_as_its_owner_lives(user):
    lock = str(user.state / "run.lock")
    assert not is_held(lock) and not os.path.exists(lock)
    with subprocess.Popen([sys.executable, "-c", HOLDER, lock], stdout=subprocess.PIPE) as holder:
        owner = psutil.Process(int(holder.stdout.readline()))
        looks = [is_held(lock), is_held(lock)]
        owner.kill()
    assert looks == [True, True]
    until(lambda: not is_held(lock), 5)
    with filelock.FileLock(lock, timeout=0):
        assert is_held(lock)
    assert not is_held(lock)


def test_a_file_is_replaced_while_a_reader_has_it_open(user):
    file = user.state / "snapshot.json"
    write_atomically(file, b"old\n")
    before, reader = stamp(file), file.open("rb")
    threading.Timer(0.1, reader.close).start()
    write_atomically(file, b"new\n")
    assert file.read_bytes() == b"new\n" and stamp(file) != before
    assert os.listdir(user.state) == [file.name]


@windows_only
def test_a_file_that_stays_open_is_left_as_it_was(user):
    file = user.state / "a"
    write_atomically(file, b"old", mode=0o444)
    with file.open("rb"), pytest.raises(PermissionError):
        write_atomically(file, b"new", mode=0o444)
    assert file.read_bytes() == b"old" and not file.stat().st_mode & stat.S_IWRITE
    assert os.listdir(user.state) == [file.name]


def test_a_read_only_file_is_replaced_and_removed(user):
    file = user.state / "a"
    write_atomically(file, b"old", mode=0o444)
    write_atomically(file, b"new", mode=0o444)
    assert file.read_bytes() == b"new" and not file.stat().st_mode & stat.S_IWRITE
    remove(file)
    assert not os.listdir(user.state)


def test_a_failed_write_leaves_no_draft(user):
    write_files(user.state, {"folder/a": "1"})
    with pytest.raises(TypeError):
        write_atomically(user.state / "folder/a", "text, not bytes")
    assert os.listdir(user.state / "folder") == ["a"]
    assert (user.state / "folder/a").read_bytes() == b"1"


def test_lines_appended_at_once_are_all_kept(user):
    log = user.state / "log.jsonl"
    with ThreadPoolExecutor(8) as writers:
        writers.map(lambda number: append_line(str(log), str(number)), range(400))
    assert sorted(map(json.loads, log.read_bytes().splitlines())) == list(range(400))


def test_a_folder_with_paths_past_260_characters_is_measured_and_removed(user):
    deep = any_length(user.state.joinpath("copy", *["node_modules 폴더"] * 20, "index.js"))
    write_atomically(deep, b"12345", mode=0o444)
    assert folder_size(user.state / "copy") == 5
    remove_folder(user.state / "copy")
    assert not os.listdir(user.state)


@windows_only
def test_the_long_spelling_of_a_drive_and_of_a_share():
    assert any_length("C:/a/../b") == any_length(r"\\?\C:\b") == r"\\?\C:\b"
    assert any_length(r"\\server\share\a") == r"\\?\UNC\server\share\a"


def test_dependencies_are_linked_without_a_privilege_and_outlive_the_copy(user):
    root, copy = user.home / "project", user.home / "copy"
    write_files(root, {".venv/a": "1", "node_modules/m/b": "2", "node_modules/c": "3"})
    copy.mkdir()
    with junctions_required():
        link_shared(root, copy, [".venv", "node_modules"])
    names = [".venv/a", "node_modules/m/b", "node_modules/c"]
    assert [(copy / name).read_bytes() for name in names] == [b"1", b"2", b"3"]
    remove_folder(copy)
    assert [(root / name).read_bytes() for name in names] == [b"1", b"2", b"3"]
    assert not copy.exists()
