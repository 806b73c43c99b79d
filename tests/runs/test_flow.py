"""The order of a run's steps, with a scripted worker."""

import ast
import dataclasses

import pytest

from cody import CodyError
from cody.base.store.evidence import Evidence, Reason
from cody.proof.prove import PROOFS
from cody.runs import plan
from tests.runs.scenario import MENDED, WHICH
from tests.runs.scripted import APPROVES, MENDS, REJECTS, Move
from tests.support import ROOT, write_files

BREAKS = Move({"cart.py": "def total(prices, discount_percent=0):\n    return 0\n"})


def test_a_right_patch_takes_one_turn_and_holds_nothing_afterwards(desk):
    run = desk.run(MENDS)
    assert (run.status, run.proof.verdict, run.files) == ("ready", "proven", ["cart.py"])
    assert desk.client.status().reserved_usd == 0


def test_a_failing_patch_goes_back_into_the_same_conversation(desk):
    run = desk.run(BREAKS, MENDS)
    first, second = desk.worker.briefs
    assert (first.resume, second.resume) == (None, "conversation 1")
    assert "test_without_a_discount" in second.message and run.proof.verdict == "proven"


def test_a_fix_round_that_changes_nothing_is_the_last(desk):
    assert desk.run(BREAKS, Move()).proof.verdict == "failing"


def test_a_question_stops_the_work_until_it_is_answered(desk):
    run = desk.run(Move(answer={"summary": "Asked.", "questions": [WHICH]}))
    assert run.status == "waiting" and desk.client.status().reserved_usd == 0
    desk.script(MENDS)
    assert desk.client.answer(run.run_id, "down").proof.verdict == "proven"
    assert "down" in desk.worker.briefs[1].message


@pytest.mark.parametrize(("why", "status"), [("budget", "stopped"), ("worker_error", "failed")])
def test_a_turn_that_is_cut_short_keeps_its_patch(desk, why, status):
    run = desk.run(dataclasses.replace(MENDS, cut=why))
    assert (run.status, run.stop_reason, run.files) == (status, why, ["cart.py"])
    assert not run.can_apply


def test_a_rejected_patch_is_mended_once_and_reviewed_anew(desk):
    rounded = Move({"cart.py": MENDED.replace("/ 100", "// 100")})
    run = desk.run(MENDS, REJECTS, rounded, APPROVES, review=True)
    assert [brief.resume for brief in desk.worker.briefs] == [None, None, "conversation 1", None]
    assert (run.proof.verdict, run.review_passed) == ("proven", True)


def test_what_a_reviewer_writes_is_no_part_of_the_patch(desk):
    scribbles = dataclasses.replace(APPROVES, edits={"notes.txt": "mine"})
    assert desk.run(MENDS, scribbles, review=True).files == ["cart.py"]


@pytest.mark.parametrize(
    "failure",
    [{"passed": False}, {"reasons": [Reason(code="notes", verdict="failing", message="No.")]}],
)
def test_a_further_proof_that_fails_in_either_way_stops_the_patch(desk, monkeypatch, failure):
    def prove_no_notes(subject):
        return Evidence(kind="notes", text="Drop notes.txt", **failure)

    planned, proofs = plan.plan_leg, (*PROOFS, prove_no_notes)
    monkeypatch.setattr(
        plan, "plan_leg", lambda *it: dataclasses.replace(planned(*it), proofs=proofs)
    )
    run = desk.run(MENDS, Move())
    assert "Drop notes.txt" in desk.worker.briefs[1].message
    assert (run.proof.verdict, run.can_apply) == ("failing", False)
    assert [it.rule for it in desk.client.check(run.run_id).findings] == ["notes-failed"]


def test_checking_a_run_does_not_change_it(desk):
    run = desk.run(MENDS)
    before = run.record.dump()
    (desk.repo / "cart.py").write_text("changed by the user\n")
    assert not desk.client.check(run.run_id).ok
    assert desk.client.show(run.run_id).record.dump() == before


@pytest.mark.parametrize(
    ("part", "writers"),
    [
        ("progress", {"runs", "base"}),
        ("delivery", {"landing", "forge", "runs"}),
        ("status", {"runs"}),
    ],
)
def test_who_writes_each_part_of_a_run(part, writers):
    """The terms and the proof are frozen, so Python itself keeps those."""
    source, found = ROOT / "lib/cody", set()
    for path in source.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            is_assigned = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if is_assigned and f"run.{part}" in ast.unparse(node):
                found.add(path.relative_to(source).parts[0])
    assert found and found <= writers


def test_a_new_test_that_hangs_on_the_old_source_does_not_take_the_whole_time_limit(
    desk, monkeypatch
):
    monkeypatch.setattr("cody.proof.tests.LEAST_PATIENCE", 0)
    hangs = "import time, cart\nwhile cart.total([50], 10) != 45:\n    time.sleep(1)\n"
    run = desk.run(Move({"cart.py": MENDED, "test_more.py": hangs}))
    assert (run.proof.verdict, run.tests.notice_change) == ("proven", None)


def test_a_roles_file_chooses_its_tools_and_needs_one(desk):
    roles = {"narrow": "Read, Edit", "idle": "WebFetch"}
    files = {f"agents/{name}.md": f"---\ntools: {it}\n---\nWork." for name, it in roles.items()}
    write_files(desk.user.state, files)
    desk.run(MENDS, roles=["narrow"])
    assert set(desk.worker.briefs[0].tools) == {"Read", "Edit"}
    with pytest.raises(CodyError, match="idle"):
        desk.run(roles=["idle"])


@pytest.mark.parametrize(
    ("move", "status"),
    [
        (Move(cut="worker_error"), "ready"),
        (Move(cut="budget"), "stopped"),
        (Move(MENDS.edits, cut="worker_error"), "failed"),
    ],
)
def test_a_fix_round_that_is_cut_short_never_makes_a_patch_pass(desk, move, status):
    run = desk.run(BREAKS, move)
    assert (run.status, run.files, run.can_apply) == (status, ["cart.py"], False)


def test_only_a_finished_patch_can_be_reviewed(desk):
    desk.run(Move(MENDS.edits, cut="budget"))
    with pytest.raises(CodyError, match="cody revise"):
        desk.client.review()
