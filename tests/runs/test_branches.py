"""Queued tasks and the branches that they were added on."""

import pytest

from cody import CodyError
from cody.app.client import supervising
from cody.app.client.facade import Client
from cody.runs.orders import Watcher
from tests.runs.scenario import MENDED, TESTS
from tests.runs.scripted import MENDS, Move
from tests.support import write_files
from tests.workspace.trees import files


@pytest.fixture
def work_through(desk, monkeypatch):
    """Runs the queue in this process, where the scripted worker is."""

    def start(config, task):
        with desk.client.opened() as services:
            supervising.work_on(services, task, Watcher())

    monkeypatch.setattr(supervising, "detach", start)

    def work_through(*moves):
        desk.script(*moves)
        return [desk.client.show(name) for name in desk.client.queue_run().started]

    return work_through


def commit(desk, edits):
    write_files(desk.repo, edits)
    desk.user.git(desk.repo, "add", "-A")
    desk.user.git(desk.repo, "commit", "-qm", f"Write {', '.join(edits)}")


def test_a_task_starts_from_its_branch_and_lands_only_there(desk, work_through):
    def git(*words):
        return desk.user.git(desk.repo, *words)

    git("switch", "-qc", "feature")
    commit(desk, {"only_here": "feature", ".env": "SECRET=1"})
    test = f"test -f only_here -a ! -e of_main -a ! -e loose -a ! -e .env && {TESTS}"
    desk.client.queue_add("Mend it", test=test, review=False)
    git("switch", "-q", "main")
    commit(desk, {"of_main": "main"})
    write_files(desk.repo, {"loose": "x", "cart.py": "mine"})
    before = files(desk.repo)

    (run,) = work_through(MENDS)
    assert (run.files, run.proof.verdict) == (["cart.py"], "proven")
    with pytest.raises(CodyError) as refusal:
        desk.client.apply(run.run_id, force_check="I insist")
    assert [it["rule"] for it in refusal.value.details["findings"]] == ["other-branch"]
    assert desk.client.land([run.run_id]).left[0].fix == "git switch feature"

    desk.script(Move({"NOTES": "x"}))
    assert desk.client.revise(run.run_id, "Add notes").files == ["NOTES", "cart.py"]
    desk.client.apply(run.run_id, branch="mended")
    assert git("show", "mended:cart.py") == MENDED
    assert (git("rev-parse", "mended^"), files(desk.repo)) == (git("rev-parse", "feature"), before)

    git("stash", "-qu")
    git("switch", "-q", "feature")
    assert desk.client.apply(run.run_id).status == "applied"


def test_a_task_whose_branch_is_gone_waits(desk, work_through):
    desk.client.queue_add("Mend it", test=TESTS)
    desk.user.git(desk.repo, "branch", "-m", "trunk")
    assert not work_through()
    assert "main is gone" in desk.client.queue_list().tasks[0].waits_because


def test_linked_worktrees_are_one_project(desk, work_through):
    commit(desk, {"cody.toml": f'test = "{TESTS}"\n'})
    desk.user.cody("trust", "--yes", cwd=desk.repo)
    linked = desk.user.folder / "linked"
    desk.user.git(desk.repo, "worktree", "add", "-q", "-b", "side", linked)
    with Client(linked, folders=desk.user.folders) as there:
        assert there.queue_add("- [ ] Mend it", is_list=True, review=False).run_ids
        there.add_lesson("Round down.")
    assert desk.client.queue_add("- [ ] Mend it", is_list=True).already_added == 1
    desk.user.git(desk.repo, "worktree", "remove", linked)
    (run,) = work_through(MENDS)
    assert (run.root, run.proof.verdict) == (str(desk.repo), "proven")
    assert "Round down." in desk.worker.briefs[-1].system


def test_the_tasks_of_one_start_share_a_baseline(desk, work_through, monkeypatch):
    from cody.runs import baselines

    tried, try_out = [], baselines.try_out
    monkeypatch.setattr(baselines, "try_out", lambda subject: tried.append(try_out(subject)))
    desk.client.queue_add("- [ ] One\n- [ ] Two", is_list=True, test=TESTS, review=False)
    assert [it.proof.verdict for it in work_through(MENDS, MENDS)] == ["proven"] * 2
    assert len(tried) == 1
    desk.run(MENDS)  # outside a queue, a failure is looked at anew
    commit(desk, {"NOTES": "x"})
    desk.client.queue_add("Three", test=TESTS, review=False)
    work_through(MENDS)
    assert len(tried) == 3
