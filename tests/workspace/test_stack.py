"""Two patches on one tree: what merges, and what counts as a conflict."""

import hashlib

import pytest

from cody.base.core.errors import Refused
from cody.workspace.copy.stack import FileEdit, Layer, Stacker
from cody.workspace.git.entries import EXECUTABLE, LINK, PLAIN, Entry
from cody.workspace.git.objects import Blobs
from tests.support import write_files
from tests.workspace.trees import PNG, POEM, Link, Program

TOP, BOTTOM = POEM.replace("line 1\n", "top\n"), POEM.replace("line 20\n", "bottom\n")
BOTH = TOP.replace("line 20\n", "bottom\n")
LOG = "# Changes\n\n- old\n"
START = {"a": POEM, "b.png": PNG, "l": Link("a"), "dos": POEM.replace("\n", "\r\n")}
START |= dict.fromkeys(["docs/CHANGELOG.md", "history.py", "names"], LOG)
START |= {"NEWS": "- old", "lock": POEM}


def logged(*lines):
    return LOG.replace("- old", "".join(f"- {line}\n" for line in lines) + "- old")


def dos(text):
    return text.replace("\n", "\r\n")


@pytest.fixture
def merge(user):
    """`merge(one, other)` gives the files that differ from START, or the conflicts as a list."""
    write_files(user.home, {".gitattributes": "names merge=union\nlock -merge\n"})
    theirs, blobs = Blobs(user.folder), Blobs(user.state)

    def entry(content):
        if content is None:
            return None
        mode = {Link: LINK, Program: EXECUTABLE}.get(type(content), PLAIN)
        data = content if mode == PLAIN else content[0]
        data = data if isinstance(data, bytes) else data.encode()
        blob = hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()
        write_files(theirs.folder, {blob: data})
        return Entry(mode, blob, len(data))

    def layer(name, edits):
        """A key `old>new` renames."""
        sides = [(key.split(">")[0], key.split(">")[-1], after) for key, after in edits.items()]
        made = [FileEdit(old, new, entry(START.get(old)), entry(it)) for old, new, it in sides]
        return Layer(name, made, user.folder)

    def merge(*patches):
        stacker = Stacker(user.home, {path: entry(it) for path, it in START.items()}, blobs)
        stack = stacker.base
        for number, edits in enumerate(patches):
            attempt = stacker.put(stack, layer(str(number), edits))
            if attempt.conflicts:
                return attempt.conflicts
            stack = attempt.stack
        before, after = stacker.sides(stack)
        return dict.fromkeys(before) | after

    merge.entry, merge.layer = entry, layer
    return merge


CLEAN = {
    "apart": ({"a": TOP}, {"a": BOTTOM}, {"a": BOTH}),
    "the same": ({"a": TOP, "new": "x"}, {"a": TOP, "new": "x"}, {"a": TOP, "new": "x"}),
    "both delete": ({"a": None}, {"a": None}, {"a": None}),
    "CRLF": ({"dos": dos(TOP)}, {"dos": dos(BOTTOM)}, {"dos": dos(BOTH)}),
    "mode and text": ({"a": Program(POEM)}, {"a": TOP}, {"a": Program(TOP)}),
    "rename and edit": ({"a>z": TOP}, {"a": BOTTOM}, {"a": None, "z": BOTH}),
    "the same rename": ({"a>z": TOP}, {"a>z": BOTTOM}, {"a": None, "z": BOTH}),
    "file to folder": ({"a": None, "a/x": "x"}, {"n": "n"}, {"a": None, "a/x": "x", "n": "n"}),
}
UNION = {
    "changelog": ("docs/CHANGELOG.md", logged("a"), logged("b"), logged("a", "b")),
    "attribute": ("names", logged("a"), logged("b"), logged("a", "b")),
    "no last line end": ("NEWS", "- old\n- a", "- old\n- b", "- old\n- a\n- b\n"),
    "new changelog": ("CHANGES.rst", "Log\n\n- a\n", "Log\n\n- b\n", "Log\n\n- a\n- b\n"),
}
CONFLICTS = {
    "one line": ({"a": TOP}, {"a": POEM.replace("line 1\n", "other\n")}),
    "delete and edit": ({"a": None}, {"a": TOP}),
    "both add": ({"new": "x\n"}, {"new": "y\n"}),
    "both add, modes differ": ({"new": "x\n"}, {"new": Program("x\n")}),
    "binary": ({"b.png": PNG + b"1"}, {"b.png": b"2" + PNG}),
    "link": ({"l": Link("b.png")}, {"l": Link("dos")}),
    "line ends and edit": ({"a": dos(POEM)}, {"a": TOP}),
    "two renames": ({"a>y": POEM}, {"a>z": POEM}),
    "rename and delete": ({"a>z": POEM}, {"a": None}),
    "rename onto a new file": ({"a>z": POEM}, {"z": "z\n"}),
    "file and folder": ({"new": "x"}, {"new/deep/x": "x"}),
    "letter case": ({"Readme": "x"}, {"README": "y"}),
    "no changelog": ({"history.py": logged("a")}, {"history.py": logged("b")}),
    "a changelog's old line": tuple({"docs/CHANGELOG.md": LOG.replace("old", it)} for it in "ab"),
    "not to be merged": ({"lock": TOP}, {"lock": BOTTOM}),
}


@pytest.mark.parametrize("case", CLEAN)
def test_edits_that_merge_give_one_result_in_either_order(merge, case):
    one, other, result = CLEAN[case]
    expected = {path: merge.entry(content) for path, content in result.items()}
    assert merge(one, other) == merge(other, one) == expected


@pytest.mark.parametrize("case", UNION)
def test_lines_added_at_one_place_are_all_kept(merge, case):
    path, one, other, result = UNION[case]
    assert merge({path: one}, {path: other}) == {path: merge.entry(result)}


@pytest.mark.parametrize("case", CONFLICTS)
def test_all_else_is_a_conflict_in_either_order(merge, case):
    one, other = CONFLICTS[case]
    assert isinstance(merge(one, other), list)
    assert isinstance(merge(other, one), list)


def test_a_damaged_patch_is_refused(merge, user):
    layer = merge.layer("run1", {"new": "x"})
    Blobs(user.folder).path(layer.edits[0].after).write_bytes(b"y")
    stacker = Stacker(user.home, {}, Blobs(user.state))
    with pytest.raises(Refused, match="run1 is damaged"):
        stacker.put(stacker.base, layer)
