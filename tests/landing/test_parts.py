"""`apply --only`, `apply --branch`, and what `/cody-apply` runs."""

import pytest

from cody.app.client.facade import Client
from cody.base.core.errors import CodyError, Refused
from cody.hooks.slash import apply_arguments
from tests.workspace.trees import POEM, edit, exactly, files

START = {"src/a.py": "A = 1\n", "main.py": "from src.a import A\n", "poem": POEM}
EDITS = {"src/a.py": "B = 1\n", "main.py": "from src.a import B\n", "docs/새 글": "d"}


def test_a_part_is_tested_as_that_part_and_the_rest_stays_available(project, user):
    shop = project(START)
    name, before = shop.finish(EDITS, 'python -c "import main"'), exactly(shop.root)
    with Client(shop.root / "src") as below, pytest.raises(Refused, match="fails on your files"):
        below.apply(name, only=["a.py"])
    with pytest.raises(CodyError, match="does not touch poem"):
        shop.client.apply(name, only=["poem"])

    shown = shop.cody("apply", name, "--only", ".\\Docs\\").stdout

    assert "새 글" in shown and "main.py" not in shown and "applies the rest" in shown
    assert files(shop.root).keys() - START.keys() == {"docs/새 글"}
    assert shop.status(name) == ["ready"] and shop.client.check(name).ok
    part = exactly(shop.root)
    assert [it.path for it in shop.client.apply(name).written] == ["main.py", "src/a.py"]
    assert shop.client.undo().status == "undone" and exactly(shop.root) == part
    assert shop.client.undo().restored == ["docs/새 글"] and exactly(shop.root) == before


def test_a_forced_part_lands_with_its_reason_and_says_that_it_fails(project):
    shop = project(START)
    name = shop.finish({"poem": None, "main.py": "1/0"}, 'python -c "import main"', passed=False)
    with pytest.raises(Refused, match="deleted-file"):
        shop.client.apply(name, only=["poem"])
    applied = shop.client.apply(name, only=["."], force_check="I know")
    assert (applied.status, applied.forced) == ("applied", "I know")
    assert "fails on your files" in applied.notes[0]


def test_apply_writes_a_branch_and_nothing_else(project, user):
    shop = project(START)
    name = shop.finish(EDITS, 'python -c "import main"', commit_title="Rename A")
    shown = shop.cody("apply", name, "--branch", "topic").stdout
    assert "gh pr create --fill --head topic" in shown and "uncommitted" not in shown
    assert user.git(shop.root, "log", "--format=%s", "topic") == "Rename A\nStart\n"
    assert user.git(shop.root, "status", "--short", "--branch") == "## main\n"


def test_the_slash_command_lands_several_runs_and_one_that_has_drifted(project):
    shop = project(START)
    old, new = shop.finish({"poem": POEM + "x\n"}), shop.finish({"b": "b"})
    edit(shop.root, {"poem": "mine\n" + POEM})
    for typed, meant in {
        "--branch topic": f"apply {new} --branch topic",
        f"{old} --commit": f"land {old} --commit",
        f"{old} --only poem": f"apply {old} --only poem",
        f"{old} {new}": f"land {old} {new}",
        "--all": "land --all",
        "nosuch": "apply nosuch",
    }.items():
        assert apply_arguments(shop.client, typed.split()) == meant.split()
