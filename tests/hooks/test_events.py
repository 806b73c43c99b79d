"""One process serves all the hooks of an event."""

import pytest

from cody.hooks import consent, events
from tests.guards.project import FILES, RULES, Project
from tests.hooks.host import ATTENDED, LAUNCHER
from tests.support import write_files

AGENT = {"tool_input": {"subagent_type": "cody:worker-sonnet-high", "prompt": "Fix it."}}
CALLS = {
    "user_prompt_submit": ({}, "[API] $200.00"),
    "pre_tool_use_agent": (AGENT, "cody run --tier L2"),
    "pre_tool_use_bash": ({"tool_input": {"command": "ls"}}, ""),
    "stop": ({"last_assistant_message": "Done."}, "[API] $200.00"),
}


@pytest.mark.parametrize("name", CALLS)
def test_each_event_is_served_without_a_costly_import(host, name):
    host.configure()
    changes, said = CALLS[name]
    assert said in host.output("events", name, **changes)
    command = [LAUNCHER[0], "-X", "importtime", *LAUNCHER[1:], "events"]
    done = host.user.run(*command, input=host.payload(name, **changes).decode(), env=ATTENDED)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cody.hooks.session" in loaded
    assert loaded.isdisjoint({"site", "re", "json", "typing", "enum", "collections"})


def test_a_convenience_can_tighten_the_guards_answer_and_never_loses_it(user, monkeypatch):
    project = Project(user, FILES | {RULES: FILES[RULES] + 'prefix_rule(["rm"], "prompt")'})
    write_files(user.state, {"rules/u.rules": 'prefix_rule(["cody"])'})
    lines = ("git push; cody apply", "rm f", "cody apply", "cody status")
    assert [project.shell(line, hook=events) for line in lines] == ["deny", "ask", "ask", "allow"]
    reached = []
    monkeypatch.setattr(consent, "respond", lambda session: reached.append(1) or 1 / 0)
    assert [project.shell(line, hook=events) for line in lines[:2]] == ["deny", "ask"]
    assert not reached
    assert project.shell("cody status", hook=events) == "allow"
    assert "ZeroDivisionError" in (user.state / "hook-errors.log").read_text()


def test_unreadable_input_blocks_a_guarded_project(user):
    assert Project(user, {".cody/guarded": ""}).send(b"{not json", hook=events) == "deny"


def test_the_texts_of_two_answers_are_joined():
    def answer(text):
        return {"systemMessage": text, "hookSpecificOutput": {"additionalContext": text}}

    assert events.merged(answer("a"), answer("b")) == answer("a\nb")


def test_a_protected_file_that_a_command_has_changed_is_named_afterwards(user):
    project = Project(user)
    given = {"tool_name": "Bash", "tool_input": {"command": "./format"}}
    project.shell("./format")
    project.write({"migrations/001.sql": "CREATE TABLE b (id int);\n"})
    project.event("PostToolUseFailure", **given)
    assert "have changed: migrations/001.sql." in project.advice
    assert project.answer["systemMessage"] == project.advice
    project.event("PostToolUse", **given)
    assert project.answer == {}
