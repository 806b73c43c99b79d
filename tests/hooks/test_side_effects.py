"""`prompts.tsv` is model-labelled: `remote` tasks need more than a copy, `local` ones do not."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cody.hooks.side_effects import side_effect
from tests.support import ROOT


def test_the_docs_give_both_kinds_of_error():
    lines = Path(__file__).with_name("prompts.tsv").read_text(encoding="utf-8").splitlines()
    docs = (ROOT / "docs" / "session.md").read_text(encoding="utf-8")
    assert len(lines) >= 80
    for label, most in (("remote", 0.15), ("local", 0.15)):
        prompts = [line.split("\t")[1] for line in lines if line.startswith(label)]
        wrong = [p for p in prompts if bool(side_effect(p)) != (label == "remote")]
        assert len(wrong) <= most * len(prompts), wrong
        assert f"{len(wrong)} of {len(prompts)}" in docs, wrong


@pytest.mark.parametrize("task", ["Do not push.", "push 금지", "배포 없이 고쳐", "배포는 하지 마"])
def test_a_negated_mention_does_not_hide_a_later_one(task):
    assert side_effect(task) is None
    assert side_effect(f"{task}\nThen ssh to the box.") == "ssh"


@given(
    st.lists(st.sampled_from(["push", "배포", "not", "없이", ",", ".", "İ", " ", "\n", "don't"]))
)
def test_any_text_gets_a_verdict(pieces):
    assert side_effect("".join(pieces)) in (None, "push", "배포")
