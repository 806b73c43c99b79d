"""Random sets of edits land as git itself would merge them."""

import random

import pytest

from tests.support import posix_only
from tests.workspace.trees import PNG, Program, edit, exactly, files

LINES = 24


def text(name, end="\n"):
    return "".join(f"{name} line {number}{end}" for number in range(LINES))


START = {"a": text("a"), "d/한 글": text("k"), "dos": text("dos", "\r\n"), "d/stays": "x"}
START |= {"logo": PNG, "CHANGELOG.md": "# Log\n\n- old\n"}


def random_edits(chance, author):
    edits = {}
    for path in chance.sample(["a", "d/한 글", "dos"], chance.randint(1, 2)):
        lines, end = START[path].splitlines(True), "\r\n" if path == "dos" else "\n"
        at = chance.randrange(LINES)
        lines[at : at + chance.randint(0, 2)] = [f"{author}{end}"] * chance.randint(0, 2)
        changed = "".join(lines)
        kinds = [
            {path: changed},
            {path: Program(changed)},
            {path: None, f"{path}-{author}": changed},
        ]
        edits |= chance.choices([*kinds, {path: None}], [12, 2, 3, 1])[0]
    extras = [{"logo": PNG + author.encode()}, {"new": author}, {"new/file": author}, {}, {}]
    entry = {"CHANGELOG.md": f"# Log\n\n- {author}\n- old\n"}
    return edits | chance.choice(extras) | chance.choice([entry, {}]) | {author: author}


@posix_only
@pytest.mark.parametrize("seed", range(8))
def test_the_result_is_gits_merge_and_undo_restores_every_byte(project, user, seed):
    user.configure(more='[check]\noff = ["deleted-file"]')
    chance, shop, twin = random.Random(seed), project(START), user.repo(START, "twin")
    (twin / ".git/info/attributes").write_text("CHANGELOG.md merge=union\n")
    patches = {shop.finish(edits := random_edits(chance, f"run{n}")): edits for n in range(5)}
    mine = {"a": text("a").replace(f"line {chance.randrange(LINES)}\n", "mine\n")}
    edit(shop.root, mine)
    for branch, edits in {**patches, "mine": mine}.items():
        user.git(twin, "checkout", "-q", "-b", branch, "main")
        edit(twin, edits)
        user.git(twin, "add", "-A")
        user.git(twin, "commit", "-qm", branch)
    before = exactly(shop.root)

    landing = shop.client.land()

    left = {it.run_id: it for it in landing.left}
    assert sorted([*landing.landed, *left]) == list(patches)
    for name in patches:  # git has a conflict exactly where cody has one
        user.run("git", "merge", "-q", "--no-edit", name, cwd=twin, expect=int(name in left))
        if name in left:
            assert (left[name].reason, bool(left[name].paths)) == ("conflict", True)
            user.git(twin, "reset", "-q", "--hard")
    assert files(shop.root) == files(twin)
    for path in files(twin):
        assert (shop.root / path).stat().st_mode & 0o100 == (twin / path).stat().st_mode & 0o100
    if landing.landed:
        assert sorted(shop.client.undo(chance.choice(landing.landed)).undone) == landing.landed
    assert exactly(shop.root) == before
