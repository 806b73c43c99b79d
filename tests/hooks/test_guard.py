"""Rules, layers and protected paths in a session, and what a fault does."""

import os
import sys
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cody.base.config.project import load_project, trust
from cody.base.core.globs import matches
from cody.guards.shell.effects import EFFECTS, INTERPRETERS
from cody.guards.shell.runners import RUNNERS, SHORTHANDS
from cody.guards.shell.wrappers import PREFIXES
from tests.guards.project import FILES, GUARDED, NO_PUSH, RULES, Project
from tests.support import posix_only, write_files


def test_forbidden_denies_prompt_asks_and_allow_waits_for_trust(user):
    more = 'prefix_rule(["rm"], "prompt", justification = "Sure?")\nprefix_rule([["ls", "git"]])'
    project = Project(user, {RULES: NO_PUSH + more})
    assert project.shell("ls && A=1 git push") == "deny"
    assert "푸시는 사람이 합니다." in project.reason and "/cody-witness" in project.reason
    assert (project.shell("rm f"), "Sure?" in project.reason) == ("ask", True)
    assert project.shell("git push", tool="PowerShell") == "deny"
    assert project.shell("ls") is None
    trust(load_project(project.root, user.folders), user.folders)
    assert [project.shell(line) for line in ("ls", "ls > f", "git push")] == ["allow", None, "deny"]
    project.write({"cody.toml": "# edited"})
    assert project.shell("ls") is None


def test_no_layer_loosens_another(user):
    project = Project(user, {RULES: 'prefix_rule([["a", "b", "c"]])\nprefix_rule(["d"], "prompt")'})
    project.manage({"rules/m.rules": 'prefix_rule(["a"], "forbidden")'})
    write_files(user.state, {"rules/u.rules": 'prefix_rule([["a", "d"]])'})
    write_files(user.home, {".codex/rules/default.rules": 'prefix_rule(["b"], "prompt")'})
    write_files(user.state, {"config.toml": 'rules.folders = ["~/.codex/rules"]'})
    trust(load_project(project.root, user.folders), user.folders)
    assert [project.shell(line) for line in "abcd"] == ["deny", "ask", "allow", "ask"]


def test_where_there_is_no_policy_nothing_is_judged_until_the_user_has_one(user):
    project = Project(user, {".git/HEAD": "", "src/.env": ""})
    assert [project.shell("git push"), project.put("cody.toml"), project.verdicts()] == [
        None,
        None,
        [],
    ]
    write_files(
        user.state, {"rules/u.rules": NO_PUSH, "config.toml": 'guard.protected = "/src/.env"'}
    )
    assert project.shell("git push") == "deny"
    assert project.put("src/.env", cwd=str(project.root / "src")) == "deny"
    assert project.put(user.state / "rules" / "u.rules") == "deny"
    assert project.put(".claude/settings.json") is None


def test_a_policy_follows_the_agent_out_of_its_folder_and_guards_it_from_outside(user):
    project, other = (
        Project(user, FILES | {"src/cody.toml": ""}),
        Project(user, {RULES: ""}, "other"),
    )
    assert project.shell("git push", cwd=str(project.root / "src")) == "deny"
    assert other.put(project.root / "migrations" / "002.sql") == "deny"
    assert other.shell(f"rm '{project.root}/migrations/001.sql'") == "deny"
    assert other.shell("git push") is None
    os.environ["CLAUDE_PROJECT_DIR"] = str(project.root)
    assert other.shell("git push") == "deny"


@posix_only
def test_protected_paths_through_dots_links_and_case(user):
    project = Project(user)
    (project.root / "link").symlink_to("migrations")
    (project.root / "src" / "one").symlink_to("../migrations/001.sql")
    (user.folder / "outside").symlink_to(project.root)
    paths = ["migrations/new.sql", "src/../migrations/001.sql", "MIGRATIONS/001.sql", "src/one"]
    paths += ["link/001.sql", "../outside/src/deps.lock", "Cody.toml", RULES, ".codex/hooks.json"]
    assert [path for path in paths if project.put(path) != "deny"] == []
    assert [project.put(path) for path in ("migrations.md", "src/app.py")] == [None, None]
    assert project.call("NotebookEdit", {"notebook_path": "migrations/a.ipynb"}) == "deny"
    assert project.call("Read", {"file_path": "migrations/001.sql"}) is None


def test_shell_commands_that_change_a_protected_path(user):
    changing = [
        "echo x >> migrations/001.sql",
        "{ echo x; } > cody.toml",
        "rm -rf migrations",
        "rm -r src",
        "rm -rf .",
        "rm mig*/0*.sql",
        "cd migrations && rm 001.sql",
        "cd src; touch ../migrations/002.sql",
        "cd src && cd - && rm cody.toml",
        "pushd src && popd && rm cody.toml",
        "mkdir -p new/deep && cp /tmp/a.lock new/",
        "git reset --hard HEAD migrations",
        "mv migrations old",
        "mv src/app.py migrations/",
        "cp /tmp/cody.toml .",
        "sed -i s/a/b/ migrations/001.sql",
        "ls | tee src/deps.lock",
        "git checkout HEAD~ -- migrations/001.sql",
        "git -C migrations rm 001.sql",
        "git diff --output=cody.toml",
        "find . -name '*.sql' -delete",
        "ls migrations/* | xargs rm",
        "for f in migrations/*; do rm $f; done",
        'rm "$PWD/cody.toml"',
        "dd if=/dev/zero of=cody.toml",
        "ln -sf /dev/null cody.toml",
        "python -c \"open('cody.toml', 'w')\"",
        "apply_patch <<'E'\n*** Begin Patch\n*** Delete File: cody.toml\n*** End Patch\nE",
    ]
    harmless = [
        "cat migrations/001.sql > copy.sql",
        "grep -r table migrations | wc -l",
        "sed -n 1p migrations/001.sql",
        "cp migrations/001.sql /tmp/",
        "git add migrations && git commit -m 'Explain migrations/001.sql'",
        "git diff -- cody.toml",
        "git reset HEAD migrations/001.sql",
        "python -m pytest migrations",
        "mkdir new && cp src/deps.lock deps.txt",
        "cat > notes.md <<'E'\nrm migrations/001.sql\nE",
        "find . -name '*.pyc' -delete",
        "rm src/app.py",
        "ruff check .",
        "cody rules check --rules .cody/rules/a.rules -- ls",
    ]
    project = Project(user)
    assert project.denied(changing + harmless) == changing
    changing = ["Set-Content -Path .\\migrations\\001.sql -Value x", "del -Recurse Migrations"]
    changing += ["'x' | Out-File cody.toml", "[IO.File]::WriteAllText('cody.toml', '')"]
    assert project.denied([*changing, "Get-Content cody.toml"], tool="PowerShell") == changing


def test_a_protected_file_is_found_among_many_and_too_many_are_refused(user):
    project = Project(user, FILES | {f"src/{number}.o": "" for number in range(2500)})
    assert project.shell("rm src/*") == "deny" and "src/deps.lock" in project.reason
    project.write({"cody.toml": ""})
    for line in ("rm src/* src/*", "ls a | xargs rm;" * 400, "x " + ("{a,b}" * 7 + " ") * 200):
        assert project.shell(line) == "deny" and "more than 5,000 files" in project.reason
    assert project.patch("*** Add File: a\n" * 5001) == "deny" and "5,000" in project.reason


PROGRAMS = [
    *PREFIXES,
    *RUNNERS,
    *SHORTHANDS,
    "tar",
    "zip",
    "docker",
    *EFFECTS,
    *INTERPRETERS,
    "git",
    "find",
    "sed",
    "cd",
    "cmd",
    "apply_patch",
]
ODD_WORDS = "-- - -c -C -t -m -i -exec -delete '' .. ~x * [z-a] {,} $X ${ $(a) of= -path: rm mv"
ODD_WORDS += " run exec @ a: --bin > < | ; ( ) { } ` ' \" \\ 한 a\0b \ud800 $'\\0' alias.="
COMMANDS = st.builds(
    lambda program, words: " ".join([program, *words]),
    st.sampled_from(PROGRAMS),
    st.lists(st.sampled_from(ODD_WORDS.split()), max_size=6),
)


@given(st.lists(COMMANDS, min_size=4, max_size=4))
@example(["rm \ud800"])
def test_no_odd_line_trips_the_guard_into_letting_a_protected_file_go(user, lines):
    project = Project(user, FILES | {RULES: ""})
    for tool in ("Bash", "PowerShell"):
        for line in lines:
            assert project.shell(f"rm cody.toml\n{line}", tool=tool) == "deny"


@pytest.mark.parametrize(
    ("path", "patterns", "expected"),
    [
        ("a/b/c.sql", ["b/"], True),
        ("a/b/c.sql", ["/b"], False),
        ("a/b/c.sql", ["a/*.sql"], False),
        ("a/b/c.sql", ["a/**/*.sql"], True),
        ("a/b/c.sql", [".\\A\\b\\"], True),
        ("a/b/c.sql", ["a", "!*.sql"], False),
        ("app/[id].tsx", ["app/[id].tsx"], True),
        (unicodedata.normalize("NFD", "문서/가.md"), ["문서"], True),
    ],
)
def test_patterns(path, patterns, expected):
    assert matches(path, patterns) == expected


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (None, "is missing"),
        ("[guard", "not valid TOML"),
        ("guard.protcted = []", "guard.protected"),
    ],
)
def test_a_set_up_project_fails_closed_except_for_the_edit_that_mends_it(user, config, cause):
    project = Project(user, FILES | GUARDED)
    assert project.shell("ls") is None
    (project.root / "cody.toml").unlink()
    project.write({"cody.toml": config} if config else {})
    assert "No witness lifts" in project.witness()
    for tool, fields in (("Bash", {"command": "ls"}), ("Read", {"file_path": "src/app.py"})):
        assert project.call(tool, fields) == "deny" and cause in project.reason
    assert project.put("src/app.py") == "deny"
    assert project.put("cody.toml", "still = 'wrong'") == "deny" and "still" in project.reason
    assert project.patch("*** Add File: cody.toml\n+\n*** Add File: more\n+") == "deny"
    assert project.put("cody.toml", "\ufefftest = 'x'\r\n") is None
    if config:
        assert project.edit("cody.toml", config, "") is None
    project.write({"cody.toml": ""})
    assert [project.shell("ls"), project.put("cody.toml")] == [None, "deny"]


def test_a_broken_rule_file_fails_closed_too_and_a_managed_one_is_not_the_agents_to_mend(user):
    project = Project(user, FILES | GUARDED | {RULES: "\nprefix_rule("})
    assert project.shell("ls") == "deny" and "a.rules:2" in project.reason
    assert [project.put("cody.toml"), project.put(RULES, NO_PUSH)] == ["deny", None]
    project.write({RULES: NO_PUSH})
    project.manage({"rules/m.rules": "prefix_rule("})
    assert project.put(user.folder / "managed" / "rules" / "m.rules") == "deny"


def test_elsewhere_a_fault_blocks_nothing_and_the_rest_still_holds(user):
    project = Project(user, FILES | {"cody.toml": "[guard"})
    project.manage({"rules/m.rules": 'prefix_rule(["a"], "forbidden")'})
    files = {"rules/u.rules": 'prefix_rule(["b"], "forbidden")\nprefix_rule(["ls"])'}
    write_files(user.state, files | {"config.toml": "nonsense"})
    assert project.shell("ls") is None
    assert "is not valid TOML" in project.answer["systemMessage"]
    assert project.denied(["a", "b", "git push", "ls"]) == ["a", "b", "git push"]
    assert project.answer == {}


def test_a_guard_that_cannot_load_blocks_only_a_set_up_project(user, monkeypatch):
    project = Project(user, FILES | GUARDED)
    assert project.send(b"{not json") == "deny"
    monkeypatch.setitem(sys.modules, "cody.hooks.before_call", None)
    assert project.shell("ls") == "deny" and "cody.hooks.before_call" in project.reason
    (project.root / ".cody" / "guarded").unlink()
    with pytest.raises(ImportError):  # which the launcher logs, and lets the call through
        project.shell("ls")


def test_a_damaged_cache_is_made_again(user):
    project = Project(user)
    project.shell("ls")
    (cache,) = user.state.glob("guard/projects/*/policy.json")
    cache.write_text("[1")
    assert project.shell("git push") == "deny"
