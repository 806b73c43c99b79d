import re

import pytest

from cody.base.core.errors import CodyError
from cody.base.core.findings import Finding
from cody.base.store.evidence import Evidence
from cody.base.store.records import Delivery, Progress, Proof, Run, Terms
from cody.runs import state
from tests.support import ROOT

# What each action leads to in each status; "-" is refused. The run has a finished patch in the
# statuses that only a finished one has.
TABLE = """
status           answer   revise   apply    undo    rebase           cancel   discard
queued           -        -        -        -       -                stopped  discarded
running          -        -        -        -       -                stopped  -
waiting          running  -        applied  -       waiting          stopped  discarded
ready            -        running  applied  -       ready            -        discarded
review_required  -        running  applied  -       review_required  -        discarded
no_changes       -        running  applied  -       no_changes       -        discarded
failed           -        running  applied  -       failed           -        discarded
stopped          -        running  applied  -       stopped          -        discarded
orphan           -        running  applied  -       orphan           -        discarded
expired          -        running  applied  -       expired          -        discarded
applied          -        -        -        undone  -                -        -
undone           -        running  applied  -       ready            -        discarded
discarded        -        -        -        -       -                -        discarded
merged           -        -        applied  -       -                -        discarded
closed           -        running  applied  -       ready            -        discarded
answered         -        -        -        -       -                -        discarded
"""
(_, *ACTIONS), *ROWS = [line.split() for line in TABLE.strip().splitlines()]


def run_in(status, **fields):
    usual = {
        "finished": status
        in (*state.FINISHED, "applied", "undone", "answered", "merged", "closed"),
        "tier": "L4" if status == "review_required" else "L2",
        "patch": None if status in ("queued", "discarded", "answered") else __file__,
        "patch_hash": "now",
        "files": [] if status == "no_changes" else [{"path": "a.py", "kind": "modified"}],
    }
    return Run.from_fields(id="r1", status=status, **usual | fields)


def with_tests(passed, patch_hash="now"):
    return {
        "test": "t",
        "evidence": [Evidence(kind="tests", patch_hash=patch_hash, passed=passed)],
    }


def test_the_table_has_every_status_and_action():
    assert {row[0] for row in ROWS} == set(Run.model_fields["status"].annotation.__args__)
    assert set(ACTIONS) == set(state.ACTIONS)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_every_status_against_every_action(row):
    status, *targets = row
    for action, target in zip(ACTIONS, targets, strict=True):
        run = run_in(status)
        if target == "-":
            with pytest.raises(CodyError, match=r"Next: (cody \w+|git pull)"):
                state.move(run, action)
            assert (run.status, run.unsaved_events) == (status, [])
            assert action not in state.actions(run)
        else:
            state.move(run, action)
            assert (run.status, run.unsaved_events) == (target, [action])


@pytest.mark.parametrize("status", [row[0] for row in ROWS])
def test_the_next_step_is_an_action_that_the_run_offers(status):
    run = run_in(status)
    verbs = set(re.findall(r"cody (\w+)", state.next_step(run) or "")) & set(ACTIONS)
    assert verbs <= set(state.actions(run))
    assert state.actions(run) or status == "discarded"


@pytest.mark.parametrize(
    ("fields", "shown", "can_apply", "code", "step"),
    [
        (with_tests(True), "ready", True, 0, "cody diff r1, then cody apply r1"),
        (with_tests(False), "failing", False, 7, "cody revise r1"),
        (with_tests(True, "earlier"), "flagged", False, 0, "cody rebase r1"),
        ({"rule_files": ["a.md"]}, "failing", False, 7, "cody revise r1"),
        ({"findings": [Finding(rule="secret", message="")]}, "flagged", False, 0, "--force-check"),
    ],
)
def test_a_ready_run_is_shown_by_its_evidence(fields, shown, can_apply, code, step):
    run = run_in("ready", **fields)
    assert (state.shown_status(run), state.can_apply(run)) == (shown, can_apply)
    assert (state.exit_code(run), "apply" in state.actions(run)) == (code, can_apply)
    assert step in state.next_step(run)


@pytest.mark.parametrize(
    ("why", "advice"),
    [
        ("stalled", 'cody revise r1 "go on", or'),
        ("budget", 'cody revise r1 "go on" --budget USD'),
        ("route_closed", "once the API route is open, cody revise r1"),
        ("refusal", "cody run, with the task in other words"),
    ],
)
def test_the_advice_after_a_stop_gets_past_its_cause(why, advice):
    run = run_in("running")
    state.stop(run, why, "")
    assert state.next_step(run).startswith(advice)


def test_only_the_table_assigns_a_status():
    assigning = re.compile(r"^\s*[\w., ]*\b(run|before)\.status\b[\w., ]* = ", re.MULTILINE)
    files = (ROOT / "lib").rglob("*.py")
    assert [file.name for file in files if assigning.search(file.read_text("utf-8"))] == [
        "state.py"
    ]


def test_the_parts_of_a_record_share_no_name_since_it_is_stored_flat():
    names = [name for part in (Run, Terms, Progress, Proof, Delivery) for name in part.model_fields]
    assert len(names) == len(set(names))
