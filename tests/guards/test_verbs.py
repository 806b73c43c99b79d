"""`init`, `explain` and `docs`."""

import json
import re

from cody.base.config.project import parse_project
from cody.guards.rulefile import add_rules, no_rules
from tests.guards.project import FILES, NO_PUSH, RULES, Project, discipline
from tests.support import ROOT, tree_bytes, write_files

THEIRS = {"note": "한글", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}


def test_init_writes_files_that_load_with_their_examples_switched_on(user):
    repo = user.repo({"src/app.py": "x = 1\n"})
    assert "cody trust" in user.cody("init", cwd=repo / "src").stdout
    config, rules = (
        re.sub(r"(?m)^# (?=\[|\w+ = |prefix_rule|   |\))", "", (repo / name).read_text())
        for name in ("cody.toml", ".cody/rules/project.rules")
    )
    settings = parse_project(config, "cody.toml")
    assert "pytest" in settings.test and settings.guard.disciplines
    add_rules(loaded := no_rules(), rules, "project.rules")
    assert loaded["rules"][0]["decision"] == "prompt"
    (repo / "cody.toml").unlink()
    assert Project(user, {}, repo.name).shell("ls") == "deny"


def test_init_keeps_what_is_there_and_changes_nothing_the_second_time(user):
    saved = "\ufeff" + json.dumps(THEIRS, indent=1).replace("\n", "\r\n")
    repo = user.repo(FILES | {".codex/hooks.json": saved})
    assert "/hooks" in user.cody("init", "--host", "codex", cwd=repo).stdout
    wired = json.loads((repo / ".codex/hooks.json").read_bytes())
    mine, guard, gauntlet = wired["hooks"]["Stop"]
    assert (wired["note"], mine) == ("한글", THEIRS["hooks"]["Stop"][0])
    assert " guard " in str(guard) and " gauntlet_stop " in str(gauntlet)
    assert (repo / ".codex/hooks.json.bak").read_bytes() == saved.encode()
    assert (repo / "cody.toml").read_text() == FILES["cody.toml"]
    before = tree_bytes(repo)
    assert user.json("init", "--host", "codex", cwd=repo)["changed"] == []
    assert tree_bytes(repo) == before


def test_init_writes_nothing_beside_a_broken_file(user):
    repo = user.repo({})
    for name, text in ((".codex/hooks.json", '{"hooks": {},}'), ("cody.toml", "[guard")):
        write_files(repo, {name: text})
        before = tree_bytes(repo)
        assert str(repo / name) in user.cody("init", "--host", "codex", cwd=repo, expect=2).stderr
        assert tree_bytes(repo) == before


def test_init_does_not_wire_claude_twice(user):
    write_files(user.home, {".claude/settings.json": '{"enabledPlugins": {"cody@local": true}}'})
    repo = user.repo({})
    user.cody("init", "--host", "claude", cwd=repo)
    assert not (repo / ".claude").exists()


def test_explain_shows_what_is_in_force_and_from_where(user):
    config = "test = 'pytest'\nguard.witness_minutes = 5\nguard.log = 'a.log'\n"
    config += FILES["cody.toml"] + discipline("create-only", paths="log/")
    project = Project(user, {"cody.toml": config, RULES: 'prefix_rule(["ls"])\n' + NO_PUSH})
    project.manage({"rules/m.rules": 'prefix_rule(["curl"], "forbidden")'})
    write_files(user.state, {"rules/broken.rules": "prefix_rule("})
    shown = " ".join(user.cody("explain", cwd=project.root, expect=2).stdout.split())
    for part in (
        "broken.rules:1",
        "untrusted runs pytest untrusted allows ls witness lasts 5 minutes log",
        f"managed forbidden curl {user.folder / 'managed/rules/m.rules'}:1",
        f"project forbidden git push {RULES}:2",
        "protected migrations/ cody.toml",
        "block it: create-only, on session and changes",
    ):
        assert part in shown


def test_docs_work_with_a_broken_config(user):
    write_files(user.state, {"config.toml": "[broken"})
    assert "rules-and-guards" in user.cody("docs").stdout
    page = (ROOT / "docs" / "rules-and-guards.md").read_text(encoding="utf-8")
    assert user.cody("docs", "Guards").stdout == page
    assert "rules-and-guards" in user.cody("docs", "../README", expect=2).stderr


def test_the_examples_in_the_manual_load():
    page = (ROOT / "docs" / "rules-and-guards.md").read_text(encoding="utf-8")
    rules = no_rules()
    for text in re.findall(r"(?s)```python\n(.*?)```", page):
        add_rules(rules, text, "the manual")
    configs = [parse_project(text, "") for text in re.findall(r"(?s)```toml\n(.*?)```", page)]
    assert rules["rules"] and configs


def test_trust_shows_each_thing_that_loosens(user):
    policy = '[proof]\nsource = ["t/"]\n[guard]\nlog = "../out.txt"\nwitness_minutes = 60'
    shown = user.cody("trust", "--yes", cwd=user.repo({"cody.toml": policy})).stdout
    assert all(it in shown for it in ("t/", "../out.txt", "60 minutes")), shown
