"""Apply and undo in processes that are killed outright."""

import os
import random
import signal
import sys
import threading

import pytest

from cody.base.core.errors import CodyError, Refused
from cody.workspace.apply.writing import apply_patch, finish_interrupted, undo_patch
from tests.points import fault
from tests.support import posix_only
from tests.workspace.trees import PNG, POEM, Link, Program, edit, exactly, files

pytestmark = [posix_only, pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")]
OLD = {"a": "1", "tool": "t", "deep/er/gone": "g", "was file": "f", "was folder/x": "x", "m": POEM}
EDITS = {
    "a": PNG,
    "tool": Program("t"),
    "deep": None,
    "was folder": "now a file",
    "m": None,
    "was file": None,
    "was file/x": "y",
    "new/er/moved": POEM,
    "link": Link("a"),
}


def in_child(work):
    """Do `work` in a child process. Returns whether it got to the end."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


def run_until(step, work):
    """Do `work` in a child that is killed before its `step`-th call on the file system."""

    def count(_frame, event, function):
        nonlocal step
        if event == "c_call" and function.__module__ in ("posix", "io", "_io"):
            step -= function.__name__ not in ("fspath", "lstat", "stat")
            if step < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    def counted():
        sys.setprofile(count)
        work()
        sys.setprofile(None)  # or the saving of coverage at the exit would count as steps

    return in_child(counted)


@pytest.mark.parametrize("action", ["kill", "interrupt"])
@pytest.mark.parametrize(
    "point", ["journal_written", "file_removed", "file_written", "files_written", "recorded"]
)
def test_a_fault_at_each_point_leaves_the_tree_as_recorded(user, work, journals, point, action):
    root, applied = user.folder / "project", user.folder / "applied"
    edit(root, OLD)
    workspace, patch = work(root, EDITS)
    trees = {False: exactly(root)}

    def check(verb, record):
        was_applied = applied.exists()
        with fault(user, f"apply.{point}", action):
            assert not in_child(lambda: verb(workspace, patch, journals, record))
        finish_interrupted(journals, lambda *_: applied.exists() != was_applied)
        assert (applied.exists() != was_applied) == (point == "recorded")
        assert exactly(root) == trees[applied.exists()] and not os.listdir(journals)

    apply_patch(workspace, patch, journals, applied.touch)
    trees[True] = exactly(root)
    check(undo_patch, applied.unlink)
    if applied.exists():
        undo_patch(workspace, patch, journals, applied.unlink)
    check(apply_patch, applied.touch)


@pytest.mark.parametrize("replaced", [False, True])
def test_a_project_moved_during_an_apply_keeps_its_journal(user, work, journals, replaced):
    root, elsewhere = user.folder / "project", user.folder / "elsewhere"
    edit(root, OLD)
    run, before = work(root, EDITS), exactly(root)

    with (
        fault(user, "apply.file_written", lambda: root.rename(elsewhere), visit=2),
        pytest.raises(CodyError, match="was moved while"),
    ):
        apply_patch(*run, journals, pytest.fail)
    assert not root.exists()
    if replaced:
        root.mkdir()
    [note] = finish_interrupted(journals, lambda *_: False)
    assert "Move it back" in note and not (root.exists() and os.listdir(root))

    elsewhere.rename(root)
    assert "Rolled back" in finish_interrupted(journals, lambda *_: False)[0]
    assert exactly(root) == before


def test_after_any_kill_the_tree_is_wholly_before_or_wholly_after(user, work, journals):
    root, applied = user.folder / "project", user.folder / "applied"
    edit(root, OLD)
    workspace, patch = work(root, EDITS)
    trees = {False: exactly(root)}
    apply_patch(workspace, patch, journals, applied.touch)
    trees[True] = exactly(root)

    def flip():
        action, record = (
            (undo_patch, applied.unlink) if applied.exists() else (apply_patch, applied.touch)
        )
        action(workspace, patch, journals, record)

    def settle():
        return finish_interrupted(
            journals, lambda _, action: applied.exists() == (action == "apply")
        )

    chance, torn, notes = random.Random(9), 0, set()
    steps = 60
    while not run_until(steps := steps + 20, flip):
        settle()
    for _ in range(80):
        finished = run_until(chance.randrange(steps + 10), flip)
        torn += exactly(root) not in trees.values()
        if not finished and chance.random() < 0.3:
            run_until(chance.randrange(40), settle)
        notes.update(settle())
        assert exactly(root) == trees[applied.exists()]
        if chance.random() < 0.2:
            flip()

    assert torn > 10
    assert {f"Rolled back the interrupted {it} of run1." for it in ("apply", "undo")} <= notes


@pytest.fixture
def killed(user, work, journals):
    """An apply that wrote its files, and died while the ledger was being told."""
    repo = user.repo({"a": "1", "b": "1"})
    workspace, patch = work(repo, {"a": "2", "b": "2"})
    in_child(lambda: apply_patch(workspace, patch, journals, lambda: os._exit(1)))
    return workspace, patch


def test_an_apply_that_the_ledger_has_is_finished(killed, journals):
    edit(killed[0].root, {"b": "1"})  # as after a power cut
    assert finish_interrupted(journals, lambda *_: True) == [
        "Finished the interrupted apply of run1."
    ]
    assert files(killed[0].root) == {"a": b"2", "b": b"2"}


def test_an_edit_made_after_the_kill_is_spared_and_named(killed, journals):
    edit(killed[0].root, {"b": "mine"})
    [note] = finish_interrupted(journals, lambda *_: False)
    assert note.endswith("Left as edited since: b.")
    assert files(killed[0].root) == {"a": b"1", "b": b"mine"}


def test_nothing_else_is_written_until_the_journal_is_settled(killed, journals):
    with pytest.raises(Refused, match="cut short"):
        undo_patch(*killed, journals, pytest.fail)


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1}'])
def test_a_damaged_journal_is_named_and_the_others_are_settled(killed, journals, damage):
    edit(journals, {"0.json": damage})
    damaged, settled = finish_interrupted(journals, lambda *_: False)
    assert damaged.endswith(f"delete {journals / '0.json'}.") and "Rolled back" in settled


def test_an_apply_that_is_alive_is_waited_for(user, work, journals):
    repo, notes = user.repo({"a": "1"}), []
    other = threading.Thread(
        target=lambda: notes.extend(finish_interrupted(journals, lambda *_: False))
    )

    def record():
        other.start()
        other.join(0.1)

    apply_patch(*work(repo, {"a": "2"}), journals, record)
    other.join()
    assert (notes, files(repo)) == ([], {"a": b"2"})
