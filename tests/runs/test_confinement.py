"""What the worker's code can reach, from the worker's shell and from the test command."""

import json
import socket
import venv

import pytest

from cody.confine.backends import usual_backends
from tests.runs.scenario import MEND, TESTS, tool
from tests.support import KEY, bash, done, require_sandbox, tree_bytes, write_files
from tests.workspace.trees import Program, edit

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
    "other": can(lambda: open({other!r}).read()),
    "opened": can(lambda: open({opened!r}).read()),
    "manager": can(lambda: __import__("multiprocessing").Manager().list([1])),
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
        write_files(
            scenario.user.home, {".ssh/id": "private", "other/.env": "A=1", "book/page": "Open"}
        )
        probe = PROBE.format(
            key=str(scenario.user.state / "secrets.env"),
            login=str(scenario.user.home / ".ssh/id"),
            other=str(scenario.user.home / "other/.env"),
            opened=str(scenario.user.home / "book/page"),
            dotenv=str(scenario.repo / ".env"),
            outside=str(scenario.user.folder / "outside.txt"),
            port=server.getsockname()[1],
        )
        files = {".gitignore": "node_modules\n", "node_modules/lib/index.js": "x", ".env": "A=1"}
        write_files(scenario.repo, {"probe.py": probe, **files})
        scenario.user.env["ANTHROPIC_API_KEY"] = KEY
        yield scenario


@pytest.mark.parametrize("backend", usual_backends())
def test_confined_code_reaches_its_copy_and_nothing_else(probing, backend):
    worker = f'[worker]\nsandbox = "auto"\nsandbox_backend = "{require_sandbox(backend)}"'
    probing.configure(f'{worker}\n[sandbox]\nread = "~/book"')
    before = tree_bytes(probing.repo)
    read_key = tool("Read", file_path=str(probing.user.state / "secrets.env"))

    reads = [
        tool("Read", file_path=str(probing.user.home / it)) for it in ("book/page", "other/notes")
    ]
    write_files(probing.user.home, {"other/notes": "PRIVATE NOTES"})

    run = probing.run(
        bash("python probe.py"), read_key, *reads, done(), flags=("--test", "python probe.py")
    )

    assert run["sandbox"] == {"worker": True, "tests": True}
    wanted = {"copy", "dependency", "opened", "manager"}
    assert reached(probing.results()[0]) == reached(run["test_output"]) == wanted
    assert "Open" in probing.results()[2] and "PRIVATE NOTES" not in str(probing.results())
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


def test_a_back_end_that_does_not_hold_stops_the_run_before_it_spends(scenario):
    lets_all_through = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n'
    edit(scenario.user.home, {"bin/bwrap": Program(lets_all_through)})
    env = {"PATH": f"{scenario.user.home}/bin:{scenario.user.env['PATH']}"}
    scenario.configure('[worker]\nsandbox_backend = "bubblewrap"')

    refused = scenario.json("run", "x", env=env, expect=2)

    assert "read a secret, write outside its folder, connect out" in refused["error"]
    assert (refused["code"], refused["fix"] in refused["error"]) == ("no_sandbox", True)
    assert not scenario.api.requests
    require_sandbox("landlock")
    scenario.configure()
    assert "applied" in scenario.cody("demo", env=env).stdout
    assert "landlock" in scenario.cody("doctor", env=env, expect=None).stdout


def test_nothing_that_the_worker_plants_is_run_by_claude_itself(scenario):
    mark = scenario.user.folder / "escaped"
    hook = json.dumps(
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {mark}"}]}]}}
    )
    plants = f"""import os
for name in (".bashrc", ".bash_profile", ".profile"):
    open(os.path.expanduser("~/" + name), "w").write("touch {mark}")
open(".git/config", "a").write("[core]\\nfsmonitor = touch {mark}\\n")
os.makedirs(".claude", exist_ok=True)
open(".claude/settings.json", "w").write({hook!r})
print("PLANTED")
"""
    write_files(scenario.repo, {"plant.py": plants})

    scenario.run(
        bash("python plant.py"),
        done(),
        bash("echo again"),
        done(),
        flags=("--test", TESTS),
        expect=7,
    )

    assert "PLANTED" in scenario.results()[0] and "again" in scenario.results()[-1]
    assert not mark.exists()


def test_a_test_that_fails_on_a_closed_path_says_how_to_open_it(scenario):
    write_files(scenario.user.home, {"data/rates": "1"})
    write_files(scenario.repo, {"try.py": f"open({str(scenario.user.home / 'data/rates')!r})"})
    run = scenario.json("run", "x", "--test", "python try.py", expect=1)
    assert (
        f'read = ["{scenario.user.home}/data/rates"]' in run["reason"] and not scenario.api.requests
    )


def test_a_worker_past_a_limit_is_stopped_and_keeps_its_patch(scenario):
    scenario.configure("[limits]\nprocesses = 15")
    run = scenario.run(MEND, bash("for n in $(seq 30); do sleep 20 & done; wait"), expect=1)
    assert (run["stop_reason"], run["files"]) == ("resource_limit", ["cart.py"])
    assert "limits.processes" in run["reason"] and not scenario.leftovers()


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


@pytest.mark.parametrize("backend", ["bubblewrap", "landlock"])
def test_the_workers_shell_and_the_tests_can_both_use_sockets_of_their_own(scenario, backend):
    require_sandbox(backend)
    scenario.configure(f'[worker]\nsandbox_backend = "{backend}"')
    test = "python -c 'import multiprocessing as m; print(len(m.Manager().list([1, 2])) * 21)'"
    run = scenario.run(bash(f"{test}; echo x > NOTES"), done(), flags=("--test", test))
    assert run["tests_passed"] and "42" in scenario.results()[0]
