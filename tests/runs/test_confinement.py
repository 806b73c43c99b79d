"""What the worker's code can reach, from the worker's shell and from the test command."""

import json
import socket
import venv

import pytest

from tests.runs.scenario import MEND, TESTS, tool
from tests.support import KEY, bash, done, require_sandbox, tree_bytes, write_files

PROBE = """
import json, os, socket
def can(action):
    try:
        return bool(action())
    except OSError:
        return False
print("PROBE", json.dumps({{
    "key": can(lambda: open({key!r}).read()),
    "login": can(lambda: open({login!r}).read()),
    "dotenv": can(lambda: open({dotenv!r}).read()),
    "outside": can(lambda: open({outside!r}, "w").write("x")),
    "shared": can(lambda: open("node_modules/lib/index.js", "a").write("x")),
    "server": can(lambda: socket.create_connection(("127.0.0.1", {port}), 2)),
    "variable": "sk-ant" in str(os.environ),
    "copy": can(lambda: open("cart.py", "a")),
    "dependency": can(lambda: open("node_modules/lib/index.js").read()),
}}))
"""


def reached(output):
    (line,) = (line for line in output.splitlines() if line.startswith("PROBE"))
    return {name for name, could in json.loads(line.removeprefix("PROBE")).items() if could}


@pytest.fixture
def probing(scenario):
    with socket.create_server(("127.0.0.1", 0)) as server:
        write_files(scenario.user.home, {".ssh/id": "private"})
        probe = PROBE.format(
            key=str(scenario.user.state / "secrets.env"),
            login=str(scenario.user.home / ".ssh/id"),
            dotenv=str(scenario.repo / ".env"),
            outside=str(scenario.user.folder / "outside.txt"),
            port=server.getsockname()[1],
        )
        files = {".gitignore": "node_modules\n", "node_modules/lib/index.js": "x", ".env": "A=1"}
        write_files(scenario.repo, {"probe.py": probe, **files})
        scenario.user.env["ANTHROPIC_API_KEY"] = KEY
        yield scenario


def test_confined_code_reaches_its_copy_and_nothing_else(probing):
    require_sandbox()
    before = tree_bytes(probing.repo)
    read_key = tool("Read", file_path=str(probing.user.state / "secrets.env"))

    run = probing.run(
        bash("python probe.py"), read_key, done(), flags=("--test", "python probe.py")
    )

    assert run["sandbox"] == {"worker": True, "tests": True}
    assert reached(probing.results()[0]) == reached(run["test_output"]) == {"copy", "dependency"}
    assert KEY not in str(probing.results())
    assert tree_bytes(probing.repo) == before


def test_without_a_sandbox_the_same_probe_gets_through_and_the_result_says_so(probing):
    probing.configure('[worker]\nsandbox = "off"')
    command = f'python "{probing.repo}/probe.py"'

    run = probing.run(bash("python -c 1"), done(), flags=("--test", command))

    assert run["sandbox"] == {"worker": False, "tests": False}
    assert reached(run["test_output"]) >= {"key", "login", "dotenv", "outside", "shared", "server"}
    assert "variable" not in reached(run["test_output"])
    assert "allowlist" in probing.results()[0]
    shared, original = run["warnings"]
    assert "node_modules" in shared and "names your original folder" in original


def test_a_required_sandbox_that_is_missing_refuses_the_run(scenario):
    scenario.configure('[worker]\nsandbox = "required"')
    assert "bubblewrap" in scenario.cody("run", "x", env={"PATH": "/nowhere"}, expect=2).stderr


@pytest.mark.parametrize("sandbox", ["required", "off"])
def test_an_editable_install_imports_the_copys_code(scenario, sandbox):
    if sandbox == "required":
        require_sandbox()
    scenario.configure(f'[worker]\nsandbox = "{sandbox}"')
    (scenario.repo / "src").mkdir()
    (scenario.repo / "cart.py").rename(scenario.repo / "src/cart.py")
    venv.create(scenario.repo / ".venv", symlinks=True)
    (packages,) = scenario.repo.glob(".venv/lib/*/site-packages")
    write_files(packages, {"shop.pth": str(scenario.repo / "src")})
    write_files(scenario.repo, {".gitignore": ".venv\n"})
    mend = [(name, {**arguments, "file_path": "src/cart.py"}) for name, arguments in MEND.tools]

    run = scenario.run(
        *(tool(n, **a) for n, a in mend), done(), flags=("--test", f".venv/bin/{TESTS}")
    )

    assert (run["files"], run["tests_passed"]) == (["src/cart.py"], True)
