"""What stops a run before it spends, and what is left for the worker to mend."""

import pytest

from cody.base.config.gauntlet import Gauntlet
from cody.base.core.errors import CodyError
from cody.confine.shell import Finished, Shell
from cody.proof import trial
from cody.suites.results import read_result
from tests.support import write_files

REFUSED = "ConnectionRefusedError: [Errno 111] Connection refused"


@pytest.fixture
def fix(tmp_path):
    """What the trial says to do about this output, or None if the run goes on."""
    root, copy = tmp_path / "my work/shop", tmp_path / "run 1/copy"
    write_files(tmp_path, {"my work/shared/data.csv": "", "my work/shop/a": "", "run 1/copy/a": ""})

    def fix(output, command="pytest"):
        finished = Finished(1, output.replace("COPY", str(copy)), 0)
        result = read_result(command, finished, copy)
        try:
            trial.require_start(command, finished)
            trial.require_environment(command, finished, result, copy, root)
        except CodyError as error:
            assert "Nothing was spent." in str(error)
            return str(error)
        return None

    return fix


@pytest.mark.parametrize(
    ("output", "named"),
    [
        ("socket.gaierror: [Errno -3] Temporary failure in name resolution", "[sandbox] domains"),
        ("npm error request to https://r.test/a failed, reason: EAI_AGAIN", "`setup`"),
        (f"{REFUSED}\n3 errors in 0.1s", "[sandbox] ports"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "[sandbox] ports"),
        ("dial tcp 127.0.0.1:5432: connect: connection refused", "[sandbox] ports"),
        ("OSError: [Errno 30] Read-only file system: '/home/a/.cache'", "`setup`"),
        ("Error: EROFS: read-only file system, mkdir 'x'", "`setup`"),
        ("pytest: error: unrecognized arguments: --cov=src", "pip install pytest-cov"),
        ("No such file or directory: '../shared/data.csv'", "--repo"),
        ("No such file or directory: 'COPY/tests/../../shared/data.csv'", "--repo"),
    ],
)
def test_the_environment_stops_a_run_and_the_fix_is_named(fix, output, named):
    assert named in fix(output)


def test_a_path_in_the_command_that_leaves_the_copy(fix):
    output = "Traceback\nModuleNotFoundError: No module named 'shared'"
    assert "shared" in fix(output, "PYTHONPATH=../shared python check.py")
    assert fix(output, "python check.py") is None


@pytest.mark.parametrize(
    "output",
    [
        f"{REFUSED}\n1 failed, 4 passed in 0.1s",
        f"{REFUSED}\nAssertionError: no retry\n1 failed in 0.1s",
        "    except ConnectionRefusedError:\nSyntaxError: invalid syntax\n1 error in 0.1s",
        "Error: Cannot find module '../src/price'",
        "error[E0425]: cannot find value `x`\nerror: could not compile `shop`",
    ],
)
def test_red_tests_and_a_broken_build_go_on(fix, output):
    assert fix(output) is None


def test_a_missing_gate_tool(tmp_path):
    shell = Shell(tmp_path, {"PATH": str(tmp_path)})
    trial.require_gate_tools(Gauntlet(), shell)
    with pytest.raises(CodyError, match="jscpd is missing: npm install"):
        trial.require_gate_tools(Gauntlet(duplicates=True), shell)
