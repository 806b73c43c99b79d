from cody.workspace.copy.removal import drop_unused_records, folder_size, remove_folder
from tests.support import posix_only, write_files
from tests.workspace.trees import Link, edit, exactly, files


def test_removing_a_copy_spares_the_dependencies_that_it_shared(user, start):
    shared = {"node_modules/m/i.js": bytes(10**6), ".venv/a": bytes(10**6)}
    repo = user.repo({".gitignore": "node_modules\n.venv\n", **shared})
    before, folder = exactly(repo), start(repo).folder

    assert 0 < folder_size(folder) < 10**6
    remove_folder(folder)

    assert not folder.exists()
    assert exactly(repo) == before


@posix_only
def test_locked_folders_go_and_a_link_at_the_top_goes_alone(tmp_path):
    write_files(tmp_path, {"outside/a": "1", "copy/locked/b": "2"})
    edit(tmp_path, {"link": Link("outside"), "copy/locked/link": Link("../../outside")})
    (tmp_path / "outside").chmod(0o500)
    (tmp_path / "copy/locked").chmod(0)
    before = exactly(tmp_path / "outside")

    for name in ("link", "copy", "never there"):
        remove_folder(tmp_path / name)

    assert files(tmp_path) == {"outside/a": b"1"}
    assert exactly(tmp_path / "outside") == before


def test_a_record_goes_with_the_last_run_that_needs_it(user, start):
    repo = user.repo({"a": "1"})
    first, second, other = start(repo), start(repo), start(user.repo({}, name="other"))
    folders = user.state / "records", user.state / "runs"
    write_files(user.state, {"runs/damaged/workspace.json": "", "runs/damaged/copy/a": ""})

    remove_folder(first.folder)
    remove_folder(second.copy)
    assert drop_unused_records(*folders) == 0
    remove_folder(second.folder)
    assert drop_unused_records(*folders) > 0

    assert not first.start.record.exists() and other.start.record.exists()
    assert files(start(repo).copy) == {"a": b"1"}
