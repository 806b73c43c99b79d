import contextlib
import json

from hypothesis import given
from hypothesis import strategies as st

from cody.backlog.lists import read_items
from cody.base.core.errors import CodyError

PIECES = st.sampled_from(
    [
        *'[]{}\n\t`\\"=,가\0',
        "- [ ] ",
        "- [x] ",
        "  ",
        "```",
        "<!--",
        "-->",
        "cody: ",
        "after=a",
        "1. ",
    ]
)
TITLES = st.lists(st.text("ab가 *_", min_size=1).filter(str.strip).map(str.strip), unique=True)
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["number", "title", "body"]), inner)
    ),
)


@given(
    st.lists(PIECES | st.text(), max_size=40).map("".join) | JSON.map(lambda it: json.dumps([it]))
)
def test_any_text_gives_tasks_or_a_clear_refusal(text):
    with contextlib.suppress(CodyError):
        assert all(item.key is not None for item in read_items(text))


@given(TITLES, st.sampled_from(["- [ ] ", "* [] ", "12. [ ]\t", "  + [ ] "]), st.data())
def test_exactly_the_open_items_are_read_whatever_stands_between_them(titles, box, data):
    noise = st.sampled_from(["", "# Title", "- [x] done", "Prose [ ] here", "```\n- [ ] code\n```"])
    text = "".join(f"{data.draw(noise)}\n{box}{title}\n" for title in titles) + "- [X] done"
    assert [item.text for item in read_items(text)] == titles


def test_a_flood_of_blank_space_is_read():
    text = "- [ ] a" + "\n" * 300_000 + "  b\n[" + " " * 300_000
    assert len(read_items(text)) == 1
