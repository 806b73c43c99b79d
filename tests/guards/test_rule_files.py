import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cody.guards.prefix import DECISIONS, codex_report
from cody.guards.rulefile import BadRuleFile, add_rules, load_rules, no_rules
from tests.support import posix_only, write_files
from tests.workers.codex import pinned_codex

FIXTURES = Path(__file__).with_name("fixtures")
CASES = [json.loads(line) for line in (FIXTURES / "cases.jsonl").read_bytes().splitlines()]
RULE = 'prefix_rule(["a"])\n'


def report(files, argv, resolve):
    try:
        return codex_report(load_rules(files), argv, resolve=resolve)
    except BadRuleFile:
        return None


def rules_of(text):
    rules = no_rules()
    add_rules(rules, text, "a.rules")
    return rules


def fault_of(text):
    with pytest.raises(BadRuleFile) as caught:
        rules_of(text)
    return str(caught.value)


@posix_only
def test_every_answer_recorded_from_codex(tmp_path):
    wrong = []
    for case in CASES:
        write_files(tmp_path, case["rules"])
        found = report([tmp_path / name for name in case["rules"]], case["argv"], case["resolve"])
        if found != (case["output"] if case["ok"] else None):
            wrong.append(case["id"])
    assert (len(CASES), wrong) == (117, ["text-bom"])


def test_the_same_answers_as_the_real_codex(user):
    codex, file = pinned_codex(), user.folder / "a.rules"
    for line in (FIXTURES / "programs.jsonl").read_bytes().splitlines():
        file.write_bytes(json.loads(line).encode())
        options = ("--resolve-host-executables", "--rules", file, "--", "//bin/./a", "b")
        real = user.run(codex, "execpolicy", "check", *options, expect=None)
        assert report([file], options[-2:], True) == json.loads(real.stdout or "null"), line


def test_check_prints_what_codex_prints(user):
    write_files(user.home, {"a.rules": 'prefix_rule(["git", "-C"], justification = "왜")'})
    for options in (["--"], ["--pretty"]):
        arguments = ("check", "--rules", "a.rules", *options, "git", "-C", "--help")
        real = user.run(pinned_codex(), "execpolicy", *arguments).stdout
        assert user.cody("rules", *arguments).stdout == real


def test_check_warns_of_a_bom_and_exits_1_on_a_fault(user):
    write_files(user.home, {"a.rules": "\ufeff" + RULE, "b.rules": RULE + "prefix_rule([])"})
    done = user.cody("rules", "check", "--rules", "a.rules", "--", "a")
    assert json.loads(done.stdout)["decision"] == "allow"
    assert "Codex refuses" in done.stderr
    done = user.cody("rules", "check", "--rules", "b.rules", "--", "a", expect=1)
    assert (done.stdout, done.stderr) == ("", "cody: b.rules:2: pattern cannot be empty.\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('prefix_rule(["a"], decision = "deny")', "one of allow, prompt, forbidden"),
        ('prefix_rule(["a"], match = ["b"])', "`b` does not match"),
        ('X = ["a" "b"]', "side by side"),
        ("X =\u00a01", "invisible character U+00A0"),
        ('X = "\0"', "NUL"),
        ("X = Y", "Y is not defined"),
        ("import os", "`import` is not allowed"),
        ('X = "".__class__', "no method __class__"),
        ('X = "{0.__class__}".format(1)', "cannot read the braces"),
        ('open("f", "w")', "open is not defined"),
    ],
)
def test_a_fault_names_file_line_and_cause(text, cause):
    message = fault_of(f"# 설명\n{RULE}{text}\n")
    assert message.startswith("a.rules:3: ") and cause in message


@pytest.mark.parametrize(
    "text",
    [
        "for a in range(100000):\n  for b in range(100000):\n    pass",
        "X = list(range(10000000000))",
        "def f():\n  f()\nf()",
        'X = "a" * 10000000000',
        'X = "a"\nfor _ in range(64):\n  X += X',
        "X = []\nfor _ in range(64):\n  X = [X, X]\nstr(X)",
        "X = 2\nfor _ in range(64):\n  X = X * X",
        'X = ("a" * 100000).replace("a", "b" * 100000)',
        "X = []\nX.append(X)\nstr(X)",
        "X = " + "[" * 5000 + "]" * 5000,
        "X = " + "1 + " * 50_000 + "1",
        "X = " + "-" * 50_000 + "1",
    ],
    ids=lambda text: text[:24],
)
def test_endless_or_huge_work_is_refused(text):
    assert any(word in fault_of(text) for word in ("steps", "nested", "too large"))


WORDS = st.sampled_from(["a", "b", "한", "a b", '"', "\\", "#"])
PATTERNS = st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=3)


@given(st.lists(st.tuples(PATTERNS, st.sampled_from(DECISIONS))), st.lists(WORDS, min_size=1))
def test_the_strictest_matching_rule_wins_however_it_is_written(table, argv):
    matching = [
        decision
        for pattern, decision in table
        if len(pattern) <= len(argv) and all(argv[at] in each for at, each in enumerate(pattern))
    ]
    expected = next((name for name in ("forbidden", "prompt", "allow") if name in matching), None)
    plain = "".join(f"prefix_rule({pattern!r}, {decision!r})\n" for pattern, decision in table)
    looped = f"def add(p, d):\n  prefix_rule(p, d)\n[add(*row) for row in reversed({table!r})]"
    for text in (plain, looped):
        assert codex_report(rules_of(text), argv, resolve=False).get("decision") == expected


EXPRESSIONS = st.recursive(
    st.sampled_from(["1", "-2", '"a"', "[]", "{}", "None", "len", "range(3)", '"%s"', "1.5"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *(f"({{}} {operator} {{}})" for operator in ("+", "*", "%", "//", "<", "in", "|")),
                *("[{}, {}]", "{{{}: {}}}", "({})[{}]", "({})[{}:]", "({})({})", "max({}, {})"),
                *("({}).join({})", "({}).pop({})", "[{} for x in {}]", "prefix_rule({}, {})"),
                *("({}).replace({})", "({}).format(**{})", "dict({}, a = {})", "({}).update({})"),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(st.lists(EXPRESSIONS, min_size=5, max_size=5))
def test_any_expression_has_a_value_or_a_fault_with_its_line(expressions):
    for expression in expressions:
        try:
            assert rules_of(f"\nX = {expression}\n{RULE}")["rules"]
        except BadRuleFile as error:
            assert str(error).startswith("a.rules:2: ")
