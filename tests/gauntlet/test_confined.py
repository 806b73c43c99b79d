"""On a worker's copy, where neither the code nor its git repository is trusted."""

import json

import pytest

from cody.base.config.gauntlet import Gauntlet
from cody.confine.access import Confinement
from cody.confine.shell import Shell
from cody.environment.toolchains import toolchain_paths
from cody.gauntlet.run import run_gauntlet
from cody.workspace.patch.frozen import freeze, patch_changes
from tests.gauntlet import shop
from tests.support import KEY, require_sandbox, tree_bytes, write_files


@pytest.fixture
def workspace(user, start):
    require_sandbox()
    user.configure()
    repo = user.repo({**shop.sample("python"), ".gitignore": "node_modules\n"})
    write_files(repo, {"node_modules/tool/index.js": "shared"})
    return start(repo)


def judge(user, workspace, test, **gates):
    scratch = user.folder / "scratch"
    scratch.mkdir()
    readable = [*toolchain_paths(user.env), workspace.root / "node_modules"]
    confinement = Confinement(require_sandbox(), [workspace.copy, scratch], readable)
    shell = Shell(workspace.copy, {**user.env, "TMPDIR": str(scratch)}, confinement)
    changes = patch_changes(workspace, freeze(workspace))
    settings = Gauntlet(**gates)
    return run_gauntlet(settings, test, shell, changes, scratch=scratch, workspace=workspace)


def test_every_gate_works_in_the_sandbox(user, workspace):
    shop.need(user, "mutmut", "jscpd")
    before = tree_bytes(workspace.root)
    write_files(workspace.copy, {"src/shop/new.py": shop.function("python", "fresh", [1, 2])})
    report = judge(user, workspace, shop.PYTEST, mutants="mutmut", duplicates=True)
    assert [verdict.status for verdict in report.verdicts] == ["pass", "fail", "fail", "pass"]
    assert "fresh  CC 3  Cov 0.0%" in shop.failure(report, "crap")
    assert "src/shop/new.py:2  no test reaches" in shop.failure(report, "mutants")
    assert tree_bytes(workspace.root) == before


def test_the_second_copy_has_the_dependencies_and_nothing_by_way_of_git(user, workspace):
    key_file = user.state / "secrets.env"
    with (workspace.copy / ".git/config").open("a") as config:
        config.write(f"[core]\nexcludesFile = {json.dumps(str(key_file), ensure_ascii=False)}\n")
    write_files(workspace.copy, {"src/new.py": "def one():\n    return 1\n"})
    (workspace.copy / "key").symlink_to(key_file)
    search = f"cat node_modules/tool/index.js; grep -Rsl {KEY[-20:]} ..; echo ' and no more'"
    report = judge(user, workspace, shop.PRINTS_A_PASS, crap=False, mutants_command=search)
    assert shop.gate(report, "mutants").output == "shared and no more"
