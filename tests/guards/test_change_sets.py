import re
import shlex

from cody.guards.layers import policy_at
from cody.guards.witnessing import Witness
from tests.guards.project import FILES, discipline
from tests.support import ROOT, posix_only, write_files

CONFIG = (
    FILES["cody.toml"]
    + discipline("forbidden-text", id="no-skip", pattern="@skip")
    + discipline("kept-text", id="keep-x", pattern="x = 1", enforce="advise")
)
BLOCK = ("guard", "check", "--enforce", "block")


def found(answer):
    return [
        (each["verdict"], each["rule"], each["path"], each["line"]) for each in answer["findings"]
    ]


def test_staged_changes_are_advised_on_and_blocked_on_request(user):
    repo = user.repo(FILES | {"cody.toml": CONFIG})
    write_files(repo, {"src/app.py": "x = 2\n", "migrations/001.sql": "not staged"})
    user.git(repo, "add", "src")
    assert found(user.json(*BLOCK, cwd=repo)) == [("advised", "keep-x", "src/app.py", 1)]
    write_files(repo, {"src/app.py": "x = 1\n", "src/새 파일.py": "\n@skip\n"})
    user.git(repo, "add", "src")
    user.git(repo, "mv", "src/deps.lock", "src/deps.txt")
    assert "2 changed files: 2 advised." in user.cody("guard", "check", cwd=repo).stdout
    assert found(user.json(*BLOCK, "--staged", cwd=repo / "src", expect=2)) == [
        ("blocked", "protected-path", "src/deps.lock", None),
        ("blocked", "no-skip", "src/새 파일.py", 2),
    ]
    Witness(user.folders, policy_at(user.folders, str(repo))).begin()
    assert "2 witnessed" in user.cody(*BLOCK, cwd=repo).stdout


def test_a_range_in_a_project_below_the_repositorys_root(user):
    repo = user.repo({f"app/{name}": text for name, text in FILES.items()})
    write_files(repo, {"app/cody.toml": "", "migrations/other.sql": ""})
    user.git(repo, "add", "-A")
    user.git(repo, "commit", "-m", "Loosen")
    answer = user.json(*BLOCK, "--range", "HEAD~1..HEAD", cwd=repo / "app", expect=2)
    assert found(answer) == [("blocked", "protected-path", "cody.toml", None)]


def test_a_project_inside_a_project_is_held_to_both_from_either_folder(user):
    inner = {f"app/{name}": text for name, text in FILES.items()}
    repo = user.repo(inner | {"cody.toml": "guard.protected = 'app.py'", "sample/cody.toml": "["})
    write_files(repo, {"app/src/app.py": "x = 2", "app/migrations/002.sql": "", "sample/a": "a"})
    user.git(repo, "add", "-A")
    for folder, start in ((repo, "app/"), (repo / "app", "")):
        paths = sorted(each[2] for each in found(user.json(*BLOCK, cwd=folder, expect=2)))
        assert paths == [start + "migrations/002.sql", start + "src/app.py"]


def test_without_a_valid_config_it_cannot_judge(user):
    repo = user.repo({})
    assert "cody init" in user.cody("guard", "check", cwd=repo, expect=2).stderr
    write_files(repo, {"cody.toml": "[gaurd]"})
    assert "unknown key gaurd" in user.cody("guard", "check", cwd=repo, expect=2).stderr


@posix_only
def test_the_shipped_pre_commit_hook_stops_a_commit(user):
    definition = (ROOT / ".pre-commit-hooks.yaml").read_text()
    entry, arguments = re.search(r"entry: (.*)\n  args: \[(.*)\]", definition).groups()
    repo = user.repo(FILES)
    hook = f"#!/bin/sh\n{entry} {shlex.join(arguments.split(', '))}\n"
    write_files(repo, {".git/hooks/pre-commit": hook, "migrations/001.sql": "drop"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    refusal = user.run("git", "commit", "-am", "Drop", cwd=repo, expect=1)
    assert "migrations/001.sql: This path is protected." in refusal.stderr
