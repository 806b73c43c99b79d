"""Files and output from Windows."""

import shutil

import pytest

from tests.runs.scenario import TESTS
from tests.runs.scripted import Move
from tests.support import require, write_files

ENCODINGS = pytest.mark.parametrize("encoding", ["utf-16", "cp949", "utf-8-sig"])


@ENCODINGS
def test_a_task_list_reads_as_the_clean_one(desk, encoding):
    file = desk.user.folder / "할 일.md"
    file.write_bytes("# 할 일\r\n- [ ] 합계 고치기\r\n".encode(encoding))
    desk.user.cody("queue", "add", "--file", file, "--test", TESTS, cwd=desk.repo)
    assert [task.title for task in desk.client.queue_list().tasks] == ["합계 고치기"]


@ENCODINGS
def test_source_keeps_its_bytes_and_is_readable(desk, encoding):
    old, new = (f"첫 줄\r\n{it}\r\n".encode(encoding) for it in ("이전 값", "새로운 값"))
    (desk.repo / "notes.txt").write_bytes(old)
    test = "python -c \"import os; os.write(1, '통과했습니다'.encode('cp949'))\""
    run = desk.run(Move({"notes.txt": new}), test=test)
    assert "통과했습니다" in run.test_output and "+새로운 값" in desk.client.diff(run.run_id).diff
    (file,) = desk.client.file_diffs(run.run_id).diffs
    assert [line.text for line in file.hunks[0].lines] == ["첫 줄", "이전 값", "새로운 값"]
    desk.client.apply(run.run_id)
    assert (desk.repo / "notes.txt").read_bytes() == new


def test_an_lfs_file_is_whole_in_the_copy_and_a_pointer_in_the_commit(desk, user):
    require(shutil.which("git-lfs"), "git-lfs is not installed")
    user.git(desk.repo, "lfs", "install", "--local")
    user.git(desk.repo, "lfs", "track", "*.bin")
    write_files(desk.repo, {"model.bin": "old weights"})
    user.git(desk.repo, "add", "-A")
    user.git(desk.repo, "commit", "-qm", "Add the model")
    run = desk.run(Move({"model.bin": "new weights"}), test="grep weights model.bin")
    desk.client.apply(run.run_id, branch="new")
    desk.client.apply(run.run_id, commit=True)
    assert (desk.repo / "model.bin").read_text() == "new weights"
    for name in ("new", "HEAD"):
        assert "oid sha256:" in user.git(desk.repo, "show", f"{name}:model.bin")
