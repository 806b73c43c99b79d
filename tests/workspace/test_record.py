"""The record of a start never goes on lacking a file that the project has."""

import json
import time
from unittest import mock

import pytest

from cody.workspace.copy import record
from cody.workspace.git.objects import write_tree
from tests.points import fault
from tests.workspace.trees import edit, files

PROJECT = {"a.py": b"1", "tests/test_a.py": b"2"}


@pytest.fixture
def repo(user):
    """Its files count as old enough for their times to vouch for them."""
    repo = user.repo(PROJECT)
    with mock.patch("time.time_ns", lambda now=time.time_ns: now() + 10**10):
        yield repo


def test_a_folder_renamed_during_a_copy_is_in_that_copy_and_in_later_ones(user, repo, start):
    with fault(user, "copy.listed", lambda: (repo / "tests").rename(repo / "spec")):
        assert files(start(repo).copy) == {"a.py": b"1", "spec/test_a.py": b"2"}
    (repo / "spec").rename(repo / "tests")
    assert files(start(repo).copy) == PROJECT


@pytest.mark.parametrize("meanwhile", [{}, {"tests/test_a.py": "another"}])
def test_a_folder_that_was_away_only_while_it_was_read_is_read_again(repo, start, meanwhile):
    def put_while_away(*arguments, put=record._put):
        (repo / "tests").rename(repo / "spec")
        edit(repo, meanwhile)
        stamp = put(*arguments)
        edit(repo, {"tests": None})
        (repo / "spec").rename(repo / "tests")
        return stamp

    with mock.patch.object(record, "_put", put_while_away):
        start(repo)
    assert files(start(repo).copy) == PROJECT


def test_a_record_that_the_first_release_spoilt_is_mended(repo, start):
    folder = start(repo).start.record
    latest = json.loads((folder / record.LATEST).read_text())
    with write_tree(folder, latest["tree"]) as writer:
        writer.remove("tests")
    spoilt = {"format": 1, "tree": writer.tree, "commit": writer.commit}
    (folder / record.LATEST).write_text(json.dumps({**spoilt, "stamps": latest["recorded"]}))
    assert files(start(repo).copy) == PROJECT
