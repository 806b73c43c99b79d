import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cody.base.core.errors import CodyError
from cody.guards.commands import Ruling
from cody.guards.layers import new_layer
from cody.guards.rulefile import add_rules
from cody.guards.shell import split_line, visible_commands
from tests.guards.project import NO_PUSH
from tests.support import posix_only, require, write_files

FIXTURE = Path(__file__).with_name("fixtures") / "shell_cases.jsonl"
CASES = [json.loads(line) for line in FIXTURE.read_bytes().splitlines()]


def decision(line, rules=NO_PUSH, powershell=False):
    layer = new_layer("user", "")
    add_rules(layer, rules, "a.rules")
    return Ruling(split_line(line, powershell=powershell), [layer]).decision


def test_the_model_labelled_lines():
    assert len(CASES) == 36
    for case in CASES:
        line = case["command"]
        assert visible_commands(line) == case["commands"]
        assert split_line(line).plain == case["plain"], line
        assert decision(line) == ("forbidden" if case["pushes"] else None), line


def test_a_forbidden_command_is_found_wherever_it_stands():
    lines = [
        "a | b | c\ngit push > out",
        "> out git push",
        "{log}> out git push",
        "ls\r\ngit push\r\n",
        "X=$(git push)",
        "echo ${X:-$(git push)}",
        "diff <(git push) f",
        "cat <<EOF\n$(git push)\nEOF",
        "bash <<'EOF'\ngit push\nEOF",
        "case $1 in a) ls;; *) git push;; esac",
        "f() { git push; }",
        "while ! git push; do sleep 1; done",
        "[[ -n $(git push) ]]",
        "time git push",
        "time -p { git push; }",
        "coproc name { git push; }",
        "su -lc 'git push'",
        "npx -c 'git push'",
        "conda run -n base git push",
        "\\git 'pu'sh",
        "git $'\\x70ush'",
        "git {push,origin}",
        "git -c a=b --no-pager --git-dir .git push",
        "git -c alias.p=push p",
        "'C:/Program Files/Git/bin/Git.exe' push",
        "nohup nice -n 5 env -u A B=1 command git push &",
        "sudo -Eu root -- git push",
        "env -S 'git push'",
        "eval git push",
        "trap 'git push' EXIT",
        "find . -name .git -execdir git push \\;",
        "xargs -I {} sh -c 'git -C {} push'",
        "bash -e -o pipefail -c 'git push'",
        "uv run --with x git push",
        "git submodule foreach 'git push'",
        "powershell -NoProfile -Command 'ls; git push'",
        "cmd //c git push",
        "git rebase --exec 'git push' main",
        "git push 'unclosed",
    ]
    assert [line for line in lines if decision(line) != "forbidden"] == []


def test_text_is_no_command():
    lines = [
        "cat <<'EOF'\n$(git push)\nEOF",
        "cat <<-EOF\n\tgit push\n\tEOF",
        "echo \\$\\(git push\\)",
        "echo a#b 'x; git push'",
        "cat <<< 'git push'",
        "for word in git push; do echo $word; done",
        "A=(git push)",
        "command -v git push",
        "git log --grep push",
        "git -C push status",
        "echo $((1 << 2))",
        "$PYTHON -m pytest",
    ]
    assert [line for line in lines if decision(line)] == []


def test_a_line_that_cannot_be_read_asks_if_a_rule_could_be_passed_by():
    for line in ("echo 'open", "cat script | sh", "ls )", "pwsh -enc AAAA"):
        assert decision(line) == "prompt", line
        assert decision(line, 'prefix_rule(["ls"])') is None


@posix_only
def test_allow_needs_a_plain_line_of_allowed_commands():
    rules = """
prefix_rule(["git", "status"])
prefix_rule([["ls", "sudo"]])
host_executable("git", ["/usr/bin/git"])
"""
    allowed = ["ls -l && git status | ls", "/usr/bin/git status", "sudo ls"]
    others = ["ls > f", "A=1 ls", "ls $X", "ls *", "ls; rm f", "sudo rm f", "./ls", "ls &", ""]
    others += ["git -c core.pager=x status", "/tmp/git status", "env PATH=. ls", "./bash -c ls"]
    others += ["bash -c ls", "bash -c 'ls > f'"]
    assert [line for line in allowed + others if decision(line, rules)] == allowed


def test_powershell():
    forbidden = [
        "cd app; git push",
        "GIT.EXE Push",
        "& 'C:\\Program Files\\Git\\git.exe' push 2>&1",
        "if ($ok) { git push }",
        "$out = git push",
        "$out=git push",
        "ls | ForEach-Object { git -C $_ push }",
        "git `\r\n  push",
        "Write-Host (git push)",
        "del -Recurse build",
    ]
    asked = ["iex $line", "& $tool push", 'echo "$(git push)"', "Start-Process git push", "echo 'a"]
    passed = ["echo 'git push; x'", "# git push", "@'\ngit push\n'@ | Out-File a", "<# git push #>"]
    rules = NO_PUSH + 'prefix_rule(["rm"], "forbidden")'
    for expected, lines in (("forbidden", forbidden), ("prompt", asked), (None, passed)):
        assert [line for line in lines if decision(line, rules, True) != expected] == []


@pytest.mark.parametrize(
    "line",
    [
        "$(" * 5000,
        "(" * 5000,
        "${x:-" * 5000,
        "sudo " * 5000 + "ls",
        "eval " * 5000 + "ls",
        "case a in a) " * 5000,
        "ls;" * 50_000,
        "echo " + "{a,b}" * 40,
        "x" * 1_000_001,
    ],
    ids=lambda line: line[:10],
)
def test_a_line_past_a_limit_is_refused(line):
    with pytest.raises(CodyError, match=r"(Simplify it|Split it up)\.$"):
        decision(line)


@given(st.lists(st.text("a한 \t\r\n'\"`\\$(){}<>|&;#*=~"), max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    line = shlex.join(["echo", *words])
    assert visible_commands(line) == [["echo", *words]]
    assert split_line(line).plain


PIECES = [*"'\"`\\$(){}[]<>|&;#\n =@,", "git push", "<<E", "E", "case ", " in ", "sh -c ", "for "]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), min_size=5))
def test_nothing_after_a_forbidden_command_hides_it(tails):
    for tail in tails:
        for powershell in (False, True):
            assert decision("git push\n" + tail, powershell=powershell) == "forbidden"


# Each form runs its first script and only shows its second.
FORMS = [
    lambda runs, text: f"{runs}\n: {shlex.quote(text)}",
    lambda runs, text: f"( {runs}\n) | cat # {text.splitlines()[0]}",
    lambda runs, text: f"if true; then {runs}\nfi > /dev/null",
    lambda runs, text: f'A="$( {runs}\n)" true',
    lambda runs, text: f"for a in 1; do {runs}\ndone",
    lambda runs, text: f"case a in (b) ;; a|c) {runs}\n;; esac",
    lambda runs, text: f"true && {{ {runs}\n}} 2>&1",
    lambda runs, text: f"bash -c {shlex.quote(runs)} {shlex.quote(text)}",
    lambda runs, text: f"eval {shlex.quote(runs)}",
    lambda runs, text: f": <<'E{len(text)}'\n{text}\nE{len(text)}\n{runs}",
    lambda runs, text: f"{runs}\n{text}",
]
SCRIPTS = st.recursive(
    st.sampled_from(["mark a", 'B=1 mark "b c"', "ma\\rk 'd;'", "mark \\\n e 2>/dev/null"]),
    lambda inner: st.builds(
        lambda form, *parts: form(*parts), st.sampled_from(FORMS), inner, inner
    ),
    max_leaves=8,
)


@given(SCRIPTS)
def test_the_commands_are_those_that_bash_runs(script):
    require(shutil.which("bash"), "bash is missing")
    marking = 'exec 3>&1; mark() { echo "mark $1" >&3; }; export -f mark\n'
    ran = subprocess.run(
        [shutil.which("bash"), "-c", marking + script], capture_output=True, env={}
    )
    seen = [" ".join(argv) for argv in visible_commands(script) if argv[0] == "mark"]
    assert (ran.stderr, sorted(ran.stdout.decode().splitlines())) == (b"", sorted(seen))


def test_explain_shows_each_command_and_its_rule(user):
    write_files(user.home, {"a.rules": NO_PUSH})
    arguments = ("rules", "explain", "--rules", "a.rules", "ls && A=1 git push")
    answer = user.json(*arguments)
    commands = [(each["argv"], each["decision"]) for each in answer["commands"]]
    assert commands == [(["ls"], None), (["git", "push"], "forbidden")]
    assert answer["decision"] == "forbidden"
    shown = user.cody(*arguments).stdout
    assert "a.rules:1" in shown and "푸시는 사람이 합니다." in shown


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("ls", "The line is allowed, without a question."),
        ("make", "A person is asked. In a worker and in Codex, the line is denied."),
        (
            "ls > out",
            "The host decides: `allow` covers only a plain line, and it holds a redirect.",
        ),
        ("pwd", "The host decides, as it would without cody."),
    ],
)
def test_explain_ends_with_what_becomes_of_the_line(user, line, outcome):
    write_files(user.home, {"a.rules": 'prefix_rule(["ls"])\nprefix_rule(["make"], "prompt")'})
    shown = user.cody("rules", "explain", "--rules", "a.rules", line).stdout
    assert shown.splitlines()[-1] == outcome
