import json

import pytest

from cody.base.config.project import load_project, trust
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.guards.verdicts import default_log, read_verdicts
from cody.testing.api import Turn
from cody.workers import hook
from cody.workers.policy import hook_settings, limit_shell, write_policy
from tests.guards.project import discipline
from tests.support import (
    SESSION_KEY,
    bash,
    pinned_claude,
    posix_only,
    tool_results,
    tree_bytes,
    write_files,
)

FILES = {"src/app.py": "", "tests/test_app.py": "", "README.md": "", ".env.example": ""}
TEST = "CI=1 ./scripts/check.sh --fast"


class Worker:
    def __init__(self, user, files=None, *, allowlist=False, trusted=False):
        self.project, self.copy = user.folder / "project", user.state / "runs" / "1" / "copy"
        for folder in (self.project, self.copy):
            write_files(folder, FILES | (files or {}))
        if trusted:
            trust(load_project(self.project, user.folders), user.folders)
        self.policy = self.copy.parent / "policy.json"
        config, project = load_config(user.folders), load_project(self.project, user.folders)
        options = {"copy": self.copy, "allowlist": allowlist, "test_command": TEST}
        write_policy(self.policy, config, project, **options)

    def denied(self, tool, **given):
        payload = {"tool_name": tool, "tool_input": given, "cwd": str(self.copy)}
        return [found.rule for found in hook.judge(str(self.policy), payload) if found.blocking]

    def denies(self, lines):
        return [line for line in lines if self.denied("Bash", command=line)]


NEVER = [
    "curl https://example.invalid",
    "ls && /usr/bin/wget x",
    "echo $(ssh host)",
    "cat < /dev/tcp/example.invalid/80",
    "git push",
    "A=1 git -C . push > out",
    "pytest; git commit -am wip",
    "bash -lc 'git fetch'",
    "pip install requests",
    "python3.12 -m pip install requests",
    ".venv/bin/pip3 -q install x",
    "uv pip install x",
    "timeout 60 npm ci",
    "yarn",
    "sudo ls",
    "cat .env",
    "grep KEY src/../.env.local",
    "cat ~/.ssh/id_rsa",
    "source .env",
    "printenv",
    "env | sort",
    "claude -p hello",
    "npx @openai/codex exec hi",
    "python -m cody run task",
    "echo 'x = 1' >> cody.toml",
    "echo Z2l0IHB1c2g= | base64 -d | sh",
]
LISTED = [
    TEST,
    TEST + " tests/test_app.py 2>&1 | tail -20",
    "python -m pytest -q tests 2>&1 | tail -5",
    "cd src && ls -la *.py",
    "npm run build && npm test",
    "git status --short; git diff HEAD -- src",
    "grep -rn 'git push' . 2>/dev/null",
    "grep -rn .env src",
    "cat .env.example",
    "find . -name '*.py' | head",
    "mkdir -p src/new && mv src/app.py src/new/app.py",
    "rm -r tests",
]
UNLISTED = [
    "python script.py",
    "GIT_PAGER=./run git log",
    "python -c 'print(1)'",
    "pytest && ./deploy.sh",
    "echo hello > notes.txt",
    "ls $(cat list)",
    "rm -rf ../other",
    "mv src/app.py ..",
    "mkdir ../beside",
    "cd .. && rm policy.txt",
    "rm -rf .git",
    "cat ../policy.json",
    "find . -exec ./run {} +",
    "rg --pre ./run x",
    "git diff --output=../out",
    "git -c core.pager=./run log",
    "git checkout .",
]


@pytest.mark.parametrize("allowlist", [False, True])
def test_every_tier_is_held_to_the_deny_list(user, allowlist):
    assert Worker(user, allowlist=allowlist).denies(NEVER + LISTED) == NEVER


def test_only_a_run_with_the_allowlist_is_held_to_it(user):
    assert Worker(user, allowlist=True).denies(UNLISTED) == UNLISTED
    assert Worker(user).denies(UNLISTED) == []


@posix_only
def test_the_allowlist_reads_shared_dependencies_but_does_not_change_them(user):
    worker = Worker(user, allowlist=True)
    write_files(user.folder, {"shared/a.js": ""})
    (worker.copy / "node_modules").symlink_to(user.folder / "shared")
    lines = ["cat node_modules/a.js", "rm node_modules/a.js"]
    assert worker.denies(lines) == lines[1:]


def test_tools_other_than_the_shell(user):
    user.configure()
    worker = Worker(user)
    assert worker.denied("WebFetch", url="https://example.invalid") == ["worker-tool"]
    assert worker.denied("Read", file_path=str(user.state / "secrets.env")) == ["worker-secret"]
    assert worker.denied("Write", file_path=".env", content="A=1") == ["worker-secret"]
    assert worker.denied("Write", file_path="src/new.py", content="") == []
    assert worker.denied("StructuredOutput", summary="git push") == []


def test_the_projects_policy_holds_as_it_was_at_the_start(user):
    rules = 'prefix_rule(["make"], "prompt")\nprefix_rule(["curl"])\nprefix_rule(["./tool"])'
    files = {"cody.toml": 'guard.protected = ["src/"]\nguard.log = "verdicts.log"'}
    worker = Worker(user, files | {".cody/rules/a.rules": rules}, allowlist=True, trusted=True)
    before = tree_bytes(worker.project)
    (worker.copy / "cody.toml").write_text("")
    lines = ["make test", "curl x", "./tool", "rm src/app.py"]
    assert worker.denies(lines) == lines
    assert worker.denied("Write", file_path="src/app.py", content="") == ["protected-path"]
    assert tree_bytes(worker.project) == before
    assert next(read_verdicts(default_log(user.folders)))["surface"] == "worker"


def test_a_broken_rule_file_is_a_config_error_before_the_run(user):
    with pytest.raises(CodyError, match=r"a\.rules:1: ") as caught:
        Worker(user, {".cody/rules/a.rules": "prefix_rule([])"})
    assert caught.value.exit_code == 2


def test_the_hooks_process_denies_advises_or_says_nothing(user):
    advice = discipline("forbidden-text", paths=["src/"], pattern="TODO", enforce="advise")
    worker = Worker(user, {"cody.toml": advice})
    entry = hook_settings(worker.policy)["PreToolUse"][0]["hooks"][0]

    def write(path, content, expect=0):
        given = {"file_path": path, "content": content}
        payload = json.dumps({"tool_name": "Write", "tool_input": given, "cwd": str(worker.copy)})
        return user.run(entry["command"], *entry["args"], input=payload, expect=expect)

    assert write("src/app.py", "x = 1").stdout == ""
    answer = json.loads(write("src/app.py", "# TODO").stdout)["hookSpecificOutput"]
    assert "Because." in answer["additionalContext"]
    assert write(".env", "", expect=2).stderr.startswith("cody denied this call.")


def test_a_hook_without_its_policy_denies(user):
    worker = Worker(user)
    entry = hook_settings(worker.policy)["PreToolUse"][0]["hooks"][0]
    worker.policy.unlink()
    assert "denied" in user.run(entry["command"], *entry["args"], input="{}", expect=2).stderr


def test_in_the_real_claude(user, serve):
    config = """
        [[guard.disciplines]]
        id = "look-first"
        kind = "prerequisite"
        why = "Look before you write."
        enforce = "block"
        paths = "*.txt"
        first = "^ls"
    """
    worker = Worker(user, {"cody.toml": config})
    lines = ["touch a && git commit -m 끝", "touch b.txt", "ls", "touch c.txt"]
    api = serve([*map(bash, lines), Turn(text="Done.")])
    settings = json.dumps({"hooks": hook_settings(worker.policy)})
    user.run(
        *(pinned_claude(), "-p", "Go.", "--restricted", "--settings", settings),
        *("--tools", "Bash", "--allowedTools", "Bash"),
        cwd=worker.copy,
        env={"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": SESSION_KEY},
    )
    results = tool_results(api.requests[-1].body)
    assert "`git commit -m 끝` is forbidden. Leave the changes uncommitted" in results[0]
    assert "Look before you write." in results[1]
    assert [name for name in ("a", "b.txt", "c.txt") if (worker.copy / name).exists()] == ["c.txt"]


def test_a_worker_uses_the_projects_skills_and_no_others(user):
    user.configure()
    worker = Worker(user)
    assert worker.denied("Skill", skill="project:release") == []
    assert worker.denied("Skill", skill="init") == ["worker-tool"]


ROLE_LINES = [
    "git diff",
    "git diff --stat",
    "git log",
    "rm a",
    "git diff > out",
    "git diff && rm a",
]


@pytest.mark.parametrize(
    ("limits", "denied"),
    [
        ({"only": ["git diff:*"], "never": []}, ROLE_LINES[2:]),
        ({"only": None, "never": ["rm *"]}, ["rm a", "git diff && rm a"]),
        ({"only": ["git *"], "never": ["git log"]}, ROLE_LINES[2:]),
    ],
)
def test_a_roles_shell_is_held_to_the_commands_that_it_names(user, limits, denied):
    worker = Worker(user)
    limit_shell(worker.policy, limits)
    assert worker.denies(ROLE_LINES) == denied
