"""`setup`: when it runs, on which files, with which rights, and what becomes of its output."""

import os

from cody.base.config.project import load_project
from cody.base.config.user import load_config
from cody.environment.sandbox import Needs, open_sandbox
from cody.environment.setup import needs_setup
from cody.runs.folder import RunFolder
from cody.workspace.copy.create import CopyOptions, create_workspace
from cody.workspace.patch.frozen import empty_patch, freeze
from tests.confine.test_gateway import echo_port
from tests.runs.scenario import edit
from tests.support import bash, done, posix_only, require_sandbox, tree_bytes, write_files

pytestmark = posix_only
# A package manager in small: it fetches what requirements.txt names, by way of its cache.
INSTALL = """
import os, pathlib, shutil, urllib.request
cache = pathlib.Path(os.environ["XDG_CACHE_HOME"])
cache.mkdir(exist_ok=True)
os.makedirs("node_modules", exist_ok=True)
for name in open("requirements.txt").read().split():
    if not (cache / name).exists():
        urllib.request.urlopen(os.environ["PIP_INDEX_URL"] + name)
        (cache / name).write_text(f"NAME = {name!r}")
    shutil.copy(cache / name, f"node_modules/{name}.py")
places = {"key": os.environ["KEY_FILE"], "dotenv": os.environ["ROOT"] + "/.env"}
seen = [name for name, place in places.items() if os.path.isfile(place)]
pathlib.Path("generated.txt").write_text(f"seen {seen}")
open("cart.py", "a").write("# setup has been here")
"""
TEST = "cat generated.txt && PYTHONPATH=node_modules python -c 'import app, left; print(left.NAME)'"


def test_setup_from_the_first_run_to_a_patch_that_adds_a_dependency(scenario):
    require_sandbox()
    repo, user = scenario.repo, scenario.user
    with echo_port() as port:
        settings = f'setup = "python install.py"\ntest = "{TEST}"\n[sandbox]\nports = [{port}]\n'
        files = {"install.py": INSTALL, "requirements.txt": "left\n", "app.py": "pass\n"}
        files |= {".gitignore": "node_modules", "node_modules/mine": "", ".env": "A=1"}
        write_files(repo, {"cody.toml": settings, **files})
        scenario.configure('[worker]\npass_env = ["KEY_FILE", "ROOT"]')
        user.env |= {"KEY_FILE": str(user.state / "secrets.env"), "ROOT": str(repo)}
        user.env["PIP_INDEX_URL"] = f"http://127.0.0.1:{port}/"
        scenario.cody("trust", "--yes")
        before = tree_bytes(repo)

        run = scenario.run(
            *(
                edit("requirements.txt", "left", "left right"),
                edit("app.py", "pass", "import right"),
            ),
            bash("git status --short; echo 'NAME = 1' | tee node_modules/{left,right}.py; rm gen*"),
            done(),
            expect=7,
        )
        assert scenario.results()[-1].split() == [
            "M",
            "app.py",
            "M",
            "requirements.txt",
            "NAME",
            "=",
            "1",
        ]
        assert "seen []" in run["test_output"] and "No module named 'right'" in run["test_output"]
        assert run["files"] == ["app.py", "requirements.txt"] and not scenario.turns
        assert (run["needs_setup"], run["opened"]["ports"]) == (["requirements.txt"], [port])
        word = ("prepare", run["run_id"], "--patch", run["patch_hash"][:12])
        shown = scenario.cody("show").stdout
        assert f"cody {' '.join(word)}" in shown and f"ports {port} to the tests" in shown

        assert scenario.json(*word[:3], "0" * 12, expect=7)["code"] == "other_patch"
        run = scenario.json(*word)
        assert run["can_apply"] and "seen []left" in run["test_output"] and not run["needs_setup"]

    # The index is gone now, so all must come from the cache.
    write_files(repo, {"notes.txt": ""})
    assert scenario.json("rebase")["tests_passed"]
    (repo / "notes.txt").unlink()
    assert tree_bytes(repo) == before
    scenario.cody("clean", "--older-than-days", "0", "--yes")
    assert not os.listdir(user.state / "packages")


def test_a_setup_that_fails_costs_nothing_and_an_untrusted_one_does_not_run(scenario):
    write_files(scenario.repo, {"cody.toml": 'setup = "echo theirs"'})
    run = scenario.run(flags=("--setup", "echo no such package; exit 3"), expect=1)
    assert "exited with 3" in run["reason"] and "no such package" in run["reason"]
    assert "cody trust" in run["warnings"][0]
    assert (scenario.api.requests, scenario.spent()) == ([], 0)


def sandbox_for(user, repo, setup, name="r1", on=()):
    user.configure(more='[worker]\nsandbox = "off"\nsetup_timeout_s = 60')
    folder, temp = RunFolder(user.folders, name), user.folder / f"temp {name}"
    workspace = create_workspace(
        repo, folder.path, CopyOptions(user.state / "records", limit_mb=50), on=on
    )
    empty_patch(workspace)
    temp.mkdir()
    project = load_project(repo, user.folders)
    return open_sandbox(load_config(user.folders), project, workspace, temp, Needs(setup=setup))


def test_setup_sees_neither_the_patch_nor_those_below_it(user):
    setup = "sh build.sh"
    repo = user.repo({"build.sh": "cat package.json > seen; ls >> seen", "package.json": "mine\n"})
    parent = sandbox_for(user, repo, setup).workspace
    write_files(parent.copy, {"package.json": "the parent's\n", "a.js": ""})
    child = sandbox_for(user, repo, setup, "r2", [freeze(parent).as_layer("r1", parent.folder)])
    workspace = child.workspace
    write_files(workspace.copy, {"build.sh": "echo the worker's", "b.js": ""})
    patch = freeze(workspace)

    shown = child.prepare(lambda: False).run("cat seen package.json a.js b.js", 60).output

    assert shown == "mine\nbuild.sh\npackage.json\nseen\nthe parent's\n"
    assert freeze(workspace).hash == patch.hash
    assert needs_setup(workspace, setup) == ["build.sh", "package.json"]
    assert needs_setup(workspace, None) == []


def test_what_setup_built_is_put_back_exactly(user):
    setup = "mkdir -p out/a; echo $$ > out/a/f; ln -s a/f out/link; chmod +x out/a/f"
    sandbox = sandbox_for(user, user.repo({"a": ""}), setup)
    shell, out = sandbox.prepare(lambda: False), sandbox.workspace.copy / "out"
    built = tree_bytes(out)
    same_size_and_time = "cp -p out/a/f t; tr 0-9 x < t > out/a/f; touch -r t out/a/f; rm t"
    for change in (same_size_and_time, "rm -r out/a; ln -s / out/a; touch out/b", "rm -r out"):
        assert shell.run(change, 60).ok
        sandbox.restore()
        assert tree_bytes(out) == built
    assert (freeze(sandbox.workspace).paths, sandbox.pending_setup) == ([], None)


def test_a_bare_pip_install_goes_into_the_copy(user, monkeypatch):
    """`pip` here only reports where it is, and `python -m venv` only makes that program."""
    made = "mkdir -p $3/bin; touch $3/pyvenv.cfg; echo 'echo \"$0\" > where' > $3/bin/pip"
    write_files(user.folder, {"bin/python": f"#!/bin/sh\n{made}; chmod +x $3/bin/pip\n"})
    (user.folder / "bin/python").chmod(0o755)
    monkeypatch.setenv("PATH", f"{user.folder / 'bin'}:{os.environ['PATH']}")
    sandbox = sandbox_for(user, user.repo({"a": ""}), "pip install -e .")
    shell, venv = sandbox.prepare(lambda: False), sandbox.workspace.copy / ".venv"
    assert shell.run("cat where; echo $VIRTUAL_ENV", 60).output == f"{venv}/bin/pip\n{venv}\n"
