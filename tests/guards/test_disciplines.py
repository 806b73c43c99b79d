import pytest

from cody.base.config.project import parse_project
from cody.base.core.errors import CodyError
from cody.guards.changeset import judge_layers
from cody.guards.layers import new_layer
from cody.hooks import before_call
from cody.workspace.git.changes import FileChange
from tests.guards.project import Project, discipline


def project_with(user, kind, files=None, **keys):
    return Project(user, {"cody.toml": discipline(kind, **keys), **(files or {})})


def test_a_forbidden_command_advises_by_default(user):
    project = project_with(user, "forbidden-command", pattern="^git commit.* --no-verify")
    lines = ["ls; git -C . commit -m x --no-verify", "echo 'git commit --no-verify'"]
    assert project.denied(lines) == lines[:1]
    config = (project.root / "cody.toml").read_text()
    project.write({"cody.toml": config.replace('enforce = "block"', "")})
    assert project.shell(lines[0]) is None
    assert "Because. [it]" in project.advice
    assert project.verdicts()[-1] == ("advised", lines[0])


def test_forbidden_text_forgives_what_is_there_but_not_a_second_one(user):
    files = {"tests/a.py": "@skip\r\ndef a(): ...\r\n"}
    project = project_with(user, "forbidden-text", files, pattern="@skip$", paths="tests/")
    assert project.edit("tests/a.py", "@skip\ndef a", "@skip\ndef b") is None
    assert project.edit("tests/a.py", "...", "...\n@skip") == "deny"
    assert "tests/a.py:3: Adds `@skip`. Because." in project.reason
    assert project.patch("*** Update File: tests/a.py\n@@\n def a(): ...\n+@skip") == "deny"
    assert project.put("docs/a.md", "@skip") is None
    assert project.denied(["echo @skip >> tests/a.py", "echo @skip > a.py"]) == [
        "echo @skip >> tests/a.py"
    ]


def test_kept_text(user):
    files = {"CHANGES.md": "## 1.0\nfirst\n"}
    project = project_with(user, "kept-text", files, pattern="^## .*", paths="CHANGES.md")
    assert project.put("CHANGES.md", "## 1.1\n## 1.0\n") is None
    assert project.edit("CHANGES.md", "1.0", "1.1") == "deny"
    assert project.shell("rm CHANGES.md") == "deny"
    assert project.patch("*** Update File: CHANGES.md\n*** Move to: old.md") == "deny"


def test_create_only(user):
    project = project_with(user, "create-only", {"log/1.md": "a"}, paths="log/")
    assert [project.put("log/2.md"), project.put("log/1.md")] == [None, "deny"]
    changing = ["echo > log/1.md", "mv log/1.md log/3.md", "rm -r log", "sed -i s/a/b/ log/*"]
    assert project.denied([*changing, "echo > log/2.md", "cp log/1.md log/2.md"]) == changing


def test_naming_judges_new_names_only(user):
    project = project_with(
        user, "naming", {"old.db": "", "data/a": ""}, paths="*.db", pattern="^data/"
    )
    assert [project.put(path) for path in ("data/a.db", "old.db", "a.db")] == [None, None, "deny"]
    assert project.denied(["mv old.db data/", "mv old.db new.db"]) == ["mv old.db new.db"]


def test_a_prerequisite_must_have_succeeded_in_this_session(user):
    project = project_with(user, "prerequisite", pattern="^git commit", first="^pytest")

    def ran(line, event="PostToolUse", **response):
        project.event(event, tool_name="Bash", tool_input={"command": line}, tool_response=response)
        return project.shell("git commit")

    assert ran("pytest", "PostToolUseFailure") == "deny"
    assert ran("pytest", interrupted=True) == "deny"
    assert [ran(line) for line in ("pytest || true", "pytest | tail", "echo pytest")] == [
        "deny"
    ] * 3
    assert ran("cd . && python -m pytest -q") is None
    assert project.shell("git commit", session_id="two") == "deny"


def test_owner(user):
    project = project_with(user, "owner", paths="tests/", agents=["coder"])
    agents = [{}, *({"agent_id": "1", "agent_type": name} for name in ("cody:coder", "other"))]
    assert [project.put("tests/a.py", **agent) for agent in agents] == ["deny", None, "deny"]


@pytest.mark.parametrize(
    "entry", [{"kind": "owner", "agents": "main"}, {"kind": "prerequisite", "first": "pytest"}]
)
def test_a_missing_input_blocks_or_is_skipped_and_never_passes(user, entry):
    project = project_with(user, paths="a", **entry)
    assert project.patch("*** Add File: a\n+") == "deny"
    assert "this host does not" in project.reason
    project.write({"cody.toml": discipline(paths="a", supply="pass", **entry)})
    assert project.patch("*** Add File: a\n+") is None
    assert project.verdicts("blocked", "skipped", "passed") == [("blocked", "a"), ("skipped", "a")]


def test_files_that_change_together():
    entry = discipline("together", paths="docs/*.md", companions="docs/*.ko.md")
    guard = parse_project(entry, "cody.toml").guard
    english, korean = (FileChange(f"docs/a{end}", b"a", b"b") for end in (".md", ".ko.md"))
    layers = [new_layer("project", "", guard)]
    assert [(each.path, each.blocking) for each in judge_layers(layers, [english])] == [
        ("docs/a.md", True)
    ]
    assert judge_layers(layers, [english, korean]) == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (discipline("together", paths="a", companions="b", on="session"), "judged on session"),
        (discipline("forbidden-command", pattern="a", on="changes"), "judged on changes"),
        (discipline("naming", paths="a"), "needs pattern"),
        (discipline("create-only", paths="a", pattern="b"), "takes no pattern"),
        (discipline("kept-text", pattern="("), "not a regular expression"),
        (discipline("kept-text", pattern="a") * 2, "two disciplines"),
        ("guard.protected = ['../a']", "no path inside"),
    ],
    ids=lambda value: value[-24:],
)
def test_an_entry_that_cannot_be_judged_is_a_config_error(config, cause):
    with pytest.raises(CodyError, match=cause):
        parse_project(config, "cody.toml")


def test_a_pattern_that_never_ends_blocks_before_the_host_gives_up(user, monkeypatch):
    monkeypatch.setattr(before_call, "TIME_LIMIT_S", 1)
    project = project_with(user, "forbidden-text", pattern="(a+)+b")
    assert project.put("a.txt", "a" * 60) == "deny"
    assert "Simplify" in project.reason
    assert project.verdicts() == [("blocked", "a.txt")]
