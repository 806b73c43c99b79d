import subprocess
import sys

import pytest

from cody.base.core.errors import CodyError
from tests.points import fault
from tests.runs.faults import commit_at_once
from tests.support import CODY, posix_only, until
from tests.workspace.trees import POEM, Program, edit

pytestmark = posix_only


def history(shop):
    """The files of each commit, the newest first."""
    log = shop.user.git(shop.root, "log", "--format=%x00", "--name-only")
    return [entry.split() for entry in log.split("\0")[1:]]


def hook(shop, name, script):
    edit(shop.root, {f".git/hooks/{name}": Program(f"#!/bin/sh\n{script}\n")})


def test_commands_that_commit_at_once_take_turns_and_say_so(project):
    shop = project({"a": "1"})
    hook(shop, "pre-commit", "sleep 0.5")
    assert any("Waiting for another cody command" in said for said in commit_at_once(shop, 4))


@pytest.mark.parametrize("point", ["apply.recorded", "commit.staged", "commit.made"])
def test_a_commit_of_the_users_in_between_is_kept_apart(user, project, point):
    shop = project({"a": "1", "mine": "1"})
    name = shop.finish({"a": "2", "new": "n"})

    def users_commit():
        edit(shop.root, {"mine": "2"})
        user.git(shop.root, "add", "mine")
        user.git(shop.root, "commit", "-qm", "Mine")

    with fault(user, point, users_commit):
        applied = shop.client.apply(name, commit=True)

    assert sorted(history(shop)[:2]) == [["a", "new"], ["mine"]]
    assert [made.files for made in applied.commits_made] == [["a", "new"]]
    assert user.git(shop.root, "status", "--porcelain") == ""


def test_a_head_that_moves_while_a_hook_runs_is_built_on(user, project):
    shop = project({"a": "1"})
    name = shop.finish({"a": "2"})
    move = "git update-ref HEAD $(git commit-tree -p HEAD -m Meanwhile HEAD^{tree})"
    hook(shop, "pre-commit", f"[ -e .git/moved ] || {{ touch .git/moved; {move}; }}")
    shop.client.apply(name, commit=True)
    assert history(shop) == [["a"], [], ["a"]]


def test_a_hook_that_calls_cody_is_refused_and_does_not_hang(project):
    shop = project({"a": "1"})
    first, second = shop.finish({"b": "1"}), shop.finish({"c": "1"})
    hook(shop, "post-commit", f"'{sys.executable}' -I -m cody apply {second} 2> .git/said")
    shop.cody("apply", first, "--commit")
    assert "started by a git hook" in (shop.root / ".git/said").read_text()


def test_a_command_that_waited_for_one_that_was_killed_finds_it_settled(user, project):
    shop = project({"a": "1"})
    first, second = shop.finish({"b": "1", "c": "1"}), shop.finish({"d": "1"})
    options = {"cwd": shop.root, "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with (
        fault(user, "land.chosen", "pause") as paused,
        subprocess.Popen([*CODY, "land", first], env=user.env, **options) as killed,
    ):
        paused.wait()
        with subprocess.Popen([*CODY, "apply", second], env=user.env, **options) as waiting:
            assert b"Waiting" in until(waiting.stderr.readline)
            killed.kill()
            assert waiting.wait(60) == 0
    assert shop.status(first, second) == ["ready", "applied"]


@pytest.mark.parametrize("verb", ["apply", "land"])
def test_every_commit_is_named_with_its_files(user, project, verb):
    shop = project({"poem": POEM})
    edit(shop.root, {"poem": POEM + "staged\n"})
    user.git(shop.root, "add", "poem")
    edit(shop.root, {"poem": POEM + "staged\ndebug\n"})
    name = shop.finish({"poem": "first\n" + POEM + "staged\ndebug\n", "new": "n"})

    shown = shop.cody(verb, name, "--commit").stdout

    patch, edits = user.git(shop.root, "log", "-2", "--format=%H").split()
    assert user.json("show", name)["commits_made"] == [
        {"id": edits, "holds": "your_edits", "files": ["poem"]},
        {"id": patch, "holds": "patch", "files": ["new", "poem"]},
    ]
    for text in (shown, shop.cody("show", name).stdout, shop.cody("undo").stdout):
        assert f"{edits[:12]}  your own uncommitted edits, staged or not: poem" in text
        assert f"{patch[:12]}  the patch: new, poem" in text


def test_a_refused_commit_names_the_one_before_it(user, project):
    shop = project({"a": "1"})
    edit(shop.root, {"a": "mine"})
    name = shop.finish({"a": "theirs"})
    hook(shop, "pre-commit", "! grep -q theirs a")
    with pytest.raises(CodyError, match="Your own edits to a were committed first") as refusal:
        shop.client.apply(name, commit=True)
    assert user.git(shop.root, "rev-parse", "HEAD")[:12] in str(refusal.value)
