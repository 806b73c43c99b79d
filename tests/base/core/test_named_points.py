import subprocess
import sys

import pytest

from cody.base.core.faults import fault_point
from tests.points import fault

PROGRAM = """from cody.base.core.faults import fault_point
for n in range(3):
    fault_point("test.step")
    print(n, flush=True)"""


@pytest.mark.parametrize(
    ("action", "said"), [("kill", ""), ("interrupt", "KeyboardInterrupt"), ("crash", "CODY_FAULT")]
)
def test_a_process_ends_at_the_named_visit_and_the_next_one_goes_on(user, action, said):
    with fault(user, "test.step", action, visit=2):
        ended = user.run(sys.executable, "-c", PROGRAM, expect=None)
        assert user.run(sys.executable, "-c", PROGRAM).stdout.split() == ["0", "1", "2"]
    assert ended.returncode and ended.stdout.split() == ["0"] and said in ended.stderr


def test_a_process_pauses_until_it_is_resumed(user):
    with fault(user, "test.step", "pause") as paused:
        child = subprocess.Popen([sys.executable, "-c", PROGRAM], stdout=subprocess.DEVNULL)
        paused.wait()
        assert child.poll() is None
    assert child.wait(60) == 0


def test_a_point_that_is_missed_fails_the_test(user):
    with pytest.raises(AssertionError, match="not reached"), fault(user, "test.step", pytest.fail):
        fault_point("test.other")


def test_nothing_happens_to_the_usual_state(user, monkeypatch):
    with pytest.raises(AssertionError, match="not reached"), fault(user, "test.step", pytest.fail):
        monkeypatch.delenv("CODY_AGENT_STATE")
        fault_point("test.step")
