import pytest

from cody import CodyError
from tests.workspace.trees import files

POEM = "a\nb\nc\nd\ne\nf\ng\n"


def test_one_patch_of_a_landing_goes_back_and_the_rest_can_follow(project):
    shop = project({"poem": POEM, "crlf": b"1\r\n"})
    before = files(shop.root)
    top = shop.finish({"poem": POEM.replace("a", "A"), "crlf": b"2\r\n", "new/file": "x"})
    bottom = shop.finish({"poem": POEM.replace("g", "G")})
    other = shop.finish({"other": "x"})
    shop.client.land([top, bottom, other])
    undone = shop.client.undo(top, alone=True)
    assert (undone.undone, sorted(undone.left_in)) == ([top], sorted([bottom, other]))
    assert files(shop.root) == before | {"poem": POEM.replace("g", "G").encode(), "other": b"x"}
    shop.client.undo(bottom)
    assert (files(shop.root), shop.status(top, bottom, other)) == (before, ["undone"] * 3)
    assert not shop.landings()


def test_a_patch_that_another_builds_on_stays(project):
    shop = project({"a": "1\n"})
    parent = shop.finish({"a": "2\n"})
    child = shop.finish({"b": "1\n"}, on=[parent])
    shop.client.land([parent, child])
    with pytest.raises(CodyError, match=child):
        shop.client.undo(parent, alone=True)
    assert files(shop.root) == {"a": b"2\n", "b": b"1\n"}
