"""A project inside a repository, and test commands by folder."""

import os

import pytest

from cody import CodyError
from cody.base.config.project import Suite
from cody.proof.subject import affected_suites
from tests.runs.scenario import TESTS, write
from tests.runs.scripted import Move
from tests.support import bash, done, write_files


def package(name, value, uses=None):
    """Its test wants 2. One that `uses` a sibling takes its value from there."""
    source = f"def value():\n    return {value}\n"
    if uses:
        source = f"import sys\nsys.path.append('../{uses}')\nfrom {uses} import value\n"
    test = f"import unittest, {name}\nclass T(unittest.TestCase):\n"
    test += f"    def test_value(self): self.assertEqual({name}.value(), 2)\n"
    return {f"libs/{name}/{name}.py": source, f"libs/{name}/test_{name}.py": test}


def trusted(user, repo, files, place="."):
    write_files(repo, files)
    user.git(repo, "add", "-A")
    user.git(repo, "commit", "-qm", "Add the packages")
    user.cody("trust", "--yes", cwd=repo / place)


def test_a_worker_in_a_subfolder_has_its_siblings_and_the_history(scenario):
    policy = {"libs/app/cody.toml": f'test = "{TESTS}"\n[guard]\nprotected = ["/kept"]\n'}
    files = package("core", 1) | package("app", 0, uses="core") | policy
    trusted(scenario.user, scenario.repo, files, "libs/app")
    here = scenario.repo / "libs/app"
    mended = package("core", 2)["libs/core/core.py"]
    turns = [bash("pwd; git log --oneline"), write("kept", "x")]
    turns += [bash(f"printf '{mended}' > ../core/core.py"), done()]
    run = scenario.run(*turns, cwd=here)
    shown, refused, _ = scenario.results()
    assert "libs/app\n" in shown and "Add the packages" in shown and "protected" in refused
    assert (run["files"], run["proof"]["verdict"]) == (["libs/core/core.py"], "proven")
    assert scenario.json("land", "--all", expect=7)["landed"] == []  # it is not the top's
    assert scenario.json("land", "--all", cwd=here)["landed"] == [run["run_id"]]
    assert (scenario.repo / "libs/core/core.py").read_text() == mended


def test_a_subprojects_own_tests_judge_its_source(desk):
    policy = {"libs/core/cody.toml": f'test = "{TESTS}"\n'}
    trusted(desk.user, desk.repo, package("core", 1) | policy, "libs/core")
    test = package("core", 1)["libs/core/test_core.py"].replace(", 2)", ", 1)")
    unused = {"libs/core/spare.py": "x = 1\n"}
    run = desk.run(Move({"libs/core/test_core.py": test} | unused), repo="libs/core", test=None)
    assert run.proof.changed_expectations == ["test_core.T.test_value"]
    assert (run.can_apply, run.proof.unexecuted) == (False, {"libs/core/spare.py": [1]})


def test_a_patch_runs_the_suites_that_it_can_affect_and_a_landing_their_union(desk):
    needs = {"core": [], "app": ["libs/core"], "other": []}
    policy = "".join(
        f'[[suites]]\npath = "libs/{name}"\ntest = "{TESTS}"\nneeds = {needs[name]}\n'
        for name in needs
    )
    files = package("core", 2) | package("app", 0, uses="core") | package("other", 1)
    trusted(desk.user, desk.repo, files | {"cody.toml": policy})

    def suites(run):
        return {it.suite: it.passed for it in run.record.current_evidence if it.kind == "tests"}

    both = package("core", 3)
    both["libs/core/test_core.py"] = both["libs/core/test_core.py"].replace(", 2)", ", 3)")
    breaking = desk.run(Move(both), Move(), test=None)
    assert suites(breaking) == {"libs/core": True, "libs/app": False}
    assert breaking.proof.verdict == "failing" and "In libs/app:" in desk.worker.briefs[-1].message

    mending = desk.run(Move(package("other", 2)), test=None)
    assert (suites(mending), mending.proof.verdict) == ({"libs/other": True}, "proven")
    noting = desk.run(Move({"libs/app/NOTES": "x"}), test=None)
    said = []
    landing = desk.client.land([mending.run_id, noting.run_id], on_progress=said.append)
    assert len(landing.landed) == 2 and any(TESTS in line for line in said)


@pytest.mark.parametrize(
    ("paths", "wanted"),
    [
        (["a/x"], ["a", "b", "c"]),
        (["c/x", "b/y"], ["b", "c"]),
        (["shared/x"], ["d"]),
        (["c/x", "README"], None),
        (["ab/x"], None),
    ],
)
def test_what_depends_on_a_change_is_affected(paths, wanted):
    needs = {"c": ["b"], "b": ["a"], "a": [], "d": ["shared"]}
    suites = [Suite(path=path, test="true", needs=needs[path]) for path in needs]
    found = affected_suites(suites, paths)
    assert (found and sorted(it.path for it in found)) == wanted


def test_init_proposes_a_workspaces_suites_and_its_neighbours(user):
    (user.folder / "money").mkdir()
    test = '"scripts": {"test": "node --test"}'
    files = {
        "package.json": '{"workspaces": ["packages/*"], "dependencies": {"m": "file:../money"}}',
        "packages/a/package.json": f'{{"name": "@x/a", {test}}}',
        "packages/b/package.json": f'{{"name": "b", {test}, "dependencies": {{"@x/a": "*"}}}}',
        "packages/a/index.js": "",
    }
    repo = user.repo(files)
    user.configure()
    user.cody("init", cwd=repo)
    asked = user.cody("trust", "--yes", cwd=repo).stdout
    assert "packages/b: npm test" in asked and "../money" in asked
    assert 'needs = ["packages/a"]' in (repo / "cody.toml").read_text()


def test_a_dependency_beside_the_repository_is_read_only_after_trust(desk):
    write_files(desk.user.folder, {"money/rate": "2"})
    test = "cat ../money/rate && ! touch ../money/new"
    write_files(desk.repo, {"cody.toml": '[sandbox]\nread = ["../money"]\n'})
    assert "../money" in desk.run(test=test).reason
    desk.user.cody("trust", "--yes", cwd=desk.repo)
    assert desk.run(Move({"NOTES": "x"}), test=test).tests_passed
    assert os.listdir(desk.user.folder / "money") == ["rate"]


def test_a_suite_outside_the_project_is_refused(desk):
    write_files(desk.repo, {"cody.toml": '[[suites]]\npath = "../x"\ntest = "true"\n'})
    with pytest.raises(CodyError, match="inside the project"):
        desk.run()
