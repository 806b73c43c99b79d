import json
import shlex
from pathlib import Path

import pytest

from cody.base.core.clock import now
from cody.base.store.records import Question, Run
from cody.hooks.slash import split_options
from tests.landing.project import Project
from tests.support import write_files


@pytest.mark.parametrize(
    ("typed", "options", "task"),
    [
        ("don't use --tier here", [], "don't use --tier here"),
        (
            "--tier=L1  --budget $1 고쳐 줘\n  둘째 줄",
            ["--tier", "L1", "--budget", "$1"],
            "고쳐 줘\n  둘째 줄",
        ),
        (
            '--test "venv\\pytest -q" --emergency go',
            ["--test", "venv\\pytest -q", "--emergency"],
            "go",
        ),
        ("--verbose is broken", [], "--verbose is broken"),
    ],
)
def test_options_stand_before_the_task(typed, options, task):
    assert split_options(typed) == (options, task)


@pytest.mark.parametrize(
    ("command", "typed", "cause"),
    [
        ("cody-run", "--tier L1", "Say what to do"),
        ("cody-run", "--test 'make fix it", "never closed"),
        ("cody-apply", "--force-check it's fine", "never closed"),
        ("cody-apply", "", "no run yet"),
        ("cody-diff", "", "no run yet"),
        ("cody-revise", "0123abcd --budget 1", "Say what should change"),
        ("cody-questions", "", "No run is waiting"),
    ],
)
def test_a_slip_is_answered_without_the_model(host, command, typed, cause):
    answer = host.slash(command, typed)
    assert answer["continue"] is False
    assert cause in answer["stopReason"]


def test_apply_takes_this_projects_latest_run_and_its_reason_stays_text(host):
    host.configure()
    for number, root in enumerate([host.project, host.project, host.user.home]):
        host.services.runs.save(
            Run.from_fields(id=f"run{number}", status="ready", root=str(root), created_at=number)
        )
    note = host.slash("cody-apply", '--force-check "a $(touch x); b"')["additionalContext"]
    assert note.endswith("\ncody apply run1 --force-check 'a $(touch x); b'")
    assert host.slash("cody-apply", "--commit run2")["additionalContext"].endswith(
        "apply --commit run2"
    )


def test_questions_fit_the_dialog_and_a_run_resumes_once_all_of_its_own_are_answered(host):
    host.configure()
    many = Question(question="Which?", options=list("abcdef"), recommended="c")
    for number, asked in enumerate([[many, Question(question="Why?")], [many]]):
        waits = {"status": "waiting", "answer_by": now() + 999, "created_at": number}
        host.services.runs.save(Run.from_fields(id=f"run{number}", questions=asked, **waits))
    lines = host.slash("cody-questions")["additionalContext"].split("\n")[1:]
    first, open_ended, other = forms = [json.loads(line) for line in lines]
    assert [option["label"] for option in first["options"]] == list("cabd")
    assert first["question"].endswith("Also possible: e; f")
    assert len(open_ended["options"]) == 2
    assert len({form["question"] for form in forms}) == 3
    assert max(len(form["header"]) for form in forms) <= 12

    def answer(*given):
        response = {"answers": {form["question"]: text for form, text in given}}
        note = host.call("dialog", "post_tool_use_bash", tool_response=response)
        (line,) = [x for x in note["additionalContext"].split("\n") if x.startswith("cody answer")]
        _, _, run_id, _, path, _ = shlex.split(line)
        return run_id, Path(path).read_text(encoding="utf-8")

    assert answer((first, "a"), (other, "b")) == ("run1", "Which?\n-> b\n")
    assert answer((open_ended, '"그냥"')) == ("run0", 'Which?\n-> a\n\nWhy?\n-> "그냥"\n')


def test_steer_reaches_the_named_or_the_latest_run_and_says_when_it_is_too_late(host):
    host.configure()
    host.services.runs.save(Run.from_fields(id="0123abcd", status="ready", root=str(host.project)))
    for typed in ("face the facts", "0123ABCD face the facts"):
        answer = host.slash("cody-steer", typed)
        assert answer["continue"] is False
        assert "Too late: the worker of run 0123abcd" in answer["stopReason"]
    assert "no run '9999ffff'" in host.slash("cody-steer", "9999ffff stop")["stopReason"]
    assert "Say what to tell" in host.slash("cody-steer", "0123abcd")["stopReason"]


def test_run_asks_the_session_for_what_the_task_refers_to(host):
    host.configure()
    note = host.slash("cody-run", "--read-only check the plan above")["additionalContext"]
    assert "cody run --read-only " in note and "add `--context" in note and "--test" not in note


def test_a_patch_is_read_revised_landed_after_drift_and_undone(host):
    host.configure()
    write_files(host.project, {"a": "1\n"})
    host.user.git(host.project, "init", "-q")
    shop = Project(host.user, host.project)
    long, name = shop.finish({"long": "a line\n" * 2_000}), shop.finish({"a": "\x1b[2J2\n"})

    def command(slash, typed=""):
        return host.slash(slash, typed)["additionalContext"].split("\n")[1]

    shown = host.slash("cody-diff")["stopReason"]
    assert "\n-1\n+" in shown and "\x1b" not in shown and "The rest" not in shown
    assert f"The rest: `cody diff {long}`" in host.slash("cody-diff", long)["stopReason"]
    words = shlex.split(command("cody-revise", "--budget 1 don't $(shout)"))
    assert words[:6] == ["cody", "revise", name, "--budget", "1", "--file"]
    assert Path(words[6]).read_text("utf-8") == "don't $(shout)"
    assert command("cody-apply") == f"cody apply {name}"
    assert command("cody-apply", f"{long} {name}") == f"cody land {long} {name}"
    write_files(host.project, {"a": "0\n1\n"})
    assert command("cody-apply") == f"cody land {name}"
    assert command("cody-undo") == "cody undo"
