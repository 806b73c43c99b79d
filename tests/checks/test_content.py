import pytest

from cody.checks.content import judge_content
from cody.config.work import ContentRule
from cody.workspace.changes import FileChange


def change(path, before, after):
    return FileChange(path, *(None if text is None else text.encode() for text in (before, after)))


def rules(*changes, **settings):
    return [finding.rule for finding in judge_content(changes, **settings)]


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("secret", "KEY = 'sk-ant-" + "api03-abcdefghijklmnopqrstuvwxyz'"),
        ("secret", "# AKIA" + "IOSFODNN7ABCDEFG"),
        ("secret", 'db_password = "' + 'h7Gq2LmZp9Xw4Rt8Vb1Nc5Kd"'),
        ("git-push", "make && git -C app push --force"),
        ("git-push", 'subprocess.run(["git", "push"], check=True)'),
        ("git-push", "      - run: git push origin main"),
        ("git-add-all", "git add -A"),
        ("git-add-all", "\tgit add ."),
        ("sql-drop", "drop table users;"),
        ("sql-drop", 'cursor.execute("ALTER TABLE users DROP COLUMN name")'),
        ("rm-rf", "sudo rm -r -f $DIR"),
        ("rm-rf", '"clean": "rm -fr dist"'),
        ("rm-rf", "Remove-Item build -Recurse -Force"),
        ("deploy", "npx wrangler deploy"),
        ("deploy", "kubectl apply -f prod.yaml"),
        ("schtasks", "SCHTASKS /Create /TN nightly"),
        ("reg", "\ufeffreg.exe add HKCU\\Software\\App\r"),
        ("heredoc-write", "cat > config.ini <<'EOF'"),
        ("heredoc-write", "cat <<EOF | sudo tee /etc/app.conf"),
    ],
)
def test_an_added_line_is_found_with_its_number_and_an_old_one_is_not(rule, line):
    (finding,) = judge_content([change("tool.sh", "one\n", f"one\n{line}\n")])
    assert (finding.rule, finding.path, finding.line) == (rule, "tool.sh", 2)
    assert rules(change("tool.sh", f"{line}\n", f"{line}\ntwo\n")) == []


@pytest.mark.parametrize(
    "line",
    [
        '<Dropdown class="dropdown" onDrop={drop} />',
        "frame.drop(columns=['table'])",
        'label = "Drag and drop table rows"',
        "# never git push from here",
        'message = "You should not git push yet"',
        "git add src/app.py .gitignore",
        "rm -f app.pid",
        "reg = registry.add(item)",
        "def deploy(target):",
        "cat <<EOF",
        'token = os.environ["TOKEN"]',
        'api_key = "your-api-key-goes-here-12345"',
        "x" * 1_000_000,
        "'\" " * 300_000,
    ],
    ids=lambda line: line[:30],
)
def test_ordinary_code_passes(line):
    assert rules(change("app.py", None, line)) == []


def test_a_test_may_hold_a_command_as_data_but_not_run_it():
    assert rules(change("tests/test_a.py", None, 'assert refuses("git push")')) == []
    assert rules(change("tests/test_a.py", None, 'os.system("git push")')) == ["git-push"]
    assert rules(change("tests/setup.sh", None, "git push")) == ["git-push"]


def test_prose_may_name_a_command_but_not_hold_a_key():
    assert rules(change("README.md", None, "git push\nrm -rf build\nDROP TABLE x;")) == []
    assert rules(change("README.md", None, "ghp_" + "a1B2" * 9)) == ["secret"]


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("api/.ENV.production", ["secret-file"]),
        (".secrets/token", ["secret-file"]),
        (".env.example", []),
        (".claude/settings.json", ["agent-settings"]),
        (".cody/rules/a.rules", ["agent-settings"]),
        ("cody.toml", ["agent-settings"]),
        ("src/hooks/useCart.ts", []),
    ],
)
def test_paths(path, found):
    assert rules(change(path, None, "x")) == found


def test_tests_may_move_or_be_renamed_but_not_vanish_or_be_skipped():
    one, two = "def test_one():\n    pass\n", "def test_two():\n    pass\n"
    assert rules(change("test_a.py", one + two, one)) == ["test-removed"]
    assert rules(change("test_a.py", one, None)) == ["deleted-file", "test-removed"]
    assert rules(change("test_a.py", one, "@pytest.mark.skip\n" + one)) == ["test-skipped"]
    assert rules(change("a.test.js", "it('a', f)", "it.skip('a', f)")) == ["test-skipped"]
    assert rules(change("test_a.py", one, two)) == []
    assert rules(change("test_a.py", one + two, one), change("test_b.py", None, two)) == []


def test_users_add_rules_and_switch_them_off():
    mine = ContentRule(id="no-print", pattern=r"\bprint\(", why="use the log", paths="src/")
    changes = [change(path, None, "print(1); git push") for path in ("src/a.py", "b.py")]
    assert rules(*changes, more=[mine], off=["Git-Push"]) == ["no-print"]
