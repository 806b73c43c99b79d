import json
import sys

from hypothesis import given
from hypothesis import strategies as st

from cody.base.core import fastjson
from tests.support import ROOT

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES)
def test_it_agrees_with_the_json_module(value):
    assert fastjson.dumps(value) == json.dumps(value)
    saved = json.dumps(value, ensure_ascii=False, indent=1) + "\r\n"
    assert fastjson.loads(saved.encode("utf-8-sig")) == value


def test_bad_input_is_a_value_error_in_a_process_without_the_json_module(user):
    script = f"""
import sys
sys.path.insert(0, {str(ROOT / "lib")!r})
from cody.base.core.fastjson import loads
for text in (b"", b"[1", b'{{"a" 1}}', b"1 2", b'"\\xff"', b"[" * 500_000):
    try:
        loads(text)
    except ValueError:
        print("refused")
"""
    assert user.run(sys.executable, "-I", "-S", "-c", script).stdout.split() == ["refused"] * 6
