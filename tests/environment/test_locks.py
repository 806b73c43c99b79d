"""A patch that needs a new package, with the real npm."""

import json

import pytest

from cody.workspace.copy.manifests import merged_manifest, values_of
from tests.environment.registry import manifest, npm_project, using
from tests.runs.scripted import Move

TESTS = "node --test"


@pytest.fixture
def registry(desk):
    with npm_project(desk.user, desk.repo) as server:
        yield server


def test_a_new_package_is_locked_listed_and_installed_on_the_users_word(desk, registry):
    run = desk.run(Move(using("double", 5)), test=TESTS)
    assert "package-lock.json" in run.files and not run.can_apply
    assert run.new_packages == ["double 1.0.0", "helper 1.0.0"]
    assert not any(path.endswith(".tgz") for path in registry.asked)
    assert any(f"cody prepare {run.run_id}" in row.text for row in run.rows)

    desk.script(Move(using("double", 2)))
    run = desk.client.prepare(run.run_id, patch_hash=run.patch_hash)
    assert "installed" in desk.worker.briefs[-1].message
    assert (run.proof.verdict, run.needs_setup) == ("proven", [])
    assert desk.client.land([run.run_id]).landed == [run.run_id]
    assert not (desk.repo / "node_modules").exists()


def test_two_patches_that_change_the_lock_file_land_together(desk, registry):
    wanted = {"double": 2, "triple": 3}
    runs = [desk.run(Move(using(*it)), test=TESTS, install_packages=True) for it in wanted.items()]
    assert [run.proof.verdict for run in runs] == ["proven"] * 2
    landing = desk.client.land([run.run_id for run in runs])
    assert (len(landing.landed), landing.left) == (2, [])
    assert (desk.repo / "package.json").read_text() == manifest(double="1.0.0", triple="1.0.0")
    locked = json.loads((desk.repo / "package-lock.json").read_text())["packages"]
    assert sorted(locked) == ["", *(f"node_modules/{it}" for it in ("double", "helper", "triple"))]


def test_a_package_that_does_not_exist_goes_back_to_the_worker(desk, registry):
    run = desk.run(
        Move({"package.json": manifest(typo="1")}), Move({"package.json": manifest()}), test=TESTS
    )
    assert "404" in desk.worker.briefs[-1].message and not run.warnings


@pytest.mark.parametrize("script", [False, True])
def test_an_address_or_a_script_gets_no_network_unasked(desk, registry, script):
    edits = using("double", 2, f"{registry.url}/double.tgz")
    if script:
        package = json.loads(manifest(double="1.0.0")) | {"scripts": {"prepare": "true"}}
        edits["package.json"] = json.dumps(package)
    run = desk.run(Move(edits), test=TESTS, install_packages=True)
    assert (registry.asked, run.needs_setup) == ([], ["package.json"])


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ('["a", "b"]', '["a", "c"]', '["a", "b", "c"]'),
        ('["a", "b"]', '["a>2"]', '["b", "a>2"]'),
        ('["a>3"]', '["a>2"]', None),
    ],
)
def test_manifests_merge_by_their_values(ours, theirs, merged):
    def text(dependencies):
        return dependencies and f"[project]  # ours\ndependencies = {dependencies}\n".encode()

    assert merged_manifest("pyproject.toml", text(ours), text('["a"]'), text(theirs)) == text(
        merged
    )


def test_go_requirements_are_told_from_what_redirects_them():
    text = b"module shop\nrequire (\n\ta.io/b v1.2.0 // indirect\n)\nreplace a.io/b => ../b\n"
    needs, rest = values_of("go.mod", text)
    assert needs == {("a.io/b v1.2.0",)} and ("replace a.io/b => ../b",) in rest
