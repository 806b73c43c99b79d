import pytest

from cody.base.config.work import ContentRule
from cody.proof.content import judge_content
from cody.workspace.git.changes import FileChange


def change(path, before, after):
    return FileChange(path, *(None if text is None else text.encode() for text in (before, after)))


def rules(*changes, **settings):
    return [finding.rule for finding in judge_content(changes, **settings) if finding.blocking]


def verdicts(*changes):
    return [finding.verdict for finding in judge_content(changes)]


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
        ("rm-rf", '"clean": "rm -fr ~/dist"'),
        ("rm-rf", "Remove-Item $env:HOME -Recurse -Force"),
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


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Makefile", "clean:\r\n\trm -rf build\r\n"),
        ("Makefile", "clean:\n\t@rm -rf ./build/ *.egg-info .pytest_cache 2>/dev/null || true"),
        ("package.json", '  "clean": "rm -rf dist",'),
        ("package.json", '{"clean": "rm -rf dist && tsc", "test": "jest"}'),
        ("Dockerfile", "RUN apt-get update \\\n && rm -rf /var/lib/apt/lists/* \\\n && true"),
        ("clean.ps1", "Remove-Item build -Recurse -Force"),
        ("clean.cmd", "rd /s /q out\\빌드"),
        ("clean.sh", 'cd "$(dirname "$0")"\nrm -rf "${OUT:?}/cache" "build"'),
        ("tasks.py", 'subprocess.run(["rm", "-rf", "build"], check=True)'),
        ("db/002_users.down.sql", "DROP TABLE users;"),
        ("db/002.sql", "-- +goose Up\nCREATE TABLE a (b int);\n-- +goose Down\nDROP TABLE a;"),
        ("versions/1.py", 'def upgrade(): ...\ndef downgrade():\n    op.execute("DROP TABLE a")'),
        ("migrations/1.js", 'exports.down = (db) => db.raw("DROP TABLE a");'),
    ],
)
def test_an_ordinary_chore_is_only_noted(path, text):
    assert verdicts(change(path, None, text)) == ["advised"]


@pytest.mark.parametrize(
    "text",
    [
        *(f"rm -rf {target}" for target in ("/", "/*", "~", "~/x", "$HOME", '"$DIR"/', "$(OUT)")),
        *(f"rm -rf {target}" for target in ("..", "a/../..", ".", "*", ".git", "/usr", "/tmp/..")),
        *("rm -rf build /", "rm -rf build \\\n  /", "rm -rf build; rm -rf ~", 'rm -rf "a" ~'),
        *("cd ~ && rm -rf Documents", "cd $DIR\nrm -rf build", "ls | xargs rm -rf build"),
        *("rd /s /q C:\\Users", "rd /s /q %OUT%", 'os.system("rm -rf build/" + name)'),
        *('run(["rm", "-rf", "build", home])', 'os.system(f"rm -rf {out}")'),
        "-- +goose Down\nSELECT 1;\n-- +goose Up\nDROP TABLE a;",
        "-- +goose Down\nDROP DATABASE shop;",
    ],
)
def test_a_deletion_that_may_reach_further_stays_a_finding(text):
    assert verdicts(change("script", None, text)) == ["blocked"]


def test_only_a_new_test_may_be_skipped_and_only_under_a_condition():
    old, new = "def test_old():\n    pass\n", "def test_new():\n    pass\n"
    unless = '@unittest.skipUnless(sys.platform == "win32", "Windows")\n'
    inside = 'def test_new():\n    if WINDOWS:\n        pytest.skip("POSIX")\n'
    in_class = "class New(TestCase):\n    def test_new(self): ...\n"
    whole_file = "pytestmark = pytest.mark.skipif(WINDOWS)\n"

    def verdict(after):
        return verdicts(change("test_a.py", old, after))

    for after in (old + unless + new, old + inside, unless + in_class + old):
        assert verdict(after) == ["advised"]
    assert verdicts(change("test_a.py", None, whole_file + new)) == ["advised"]
    for after in (unless + old + new, unless + new, whole_file + old + new):
        assert verdict(after) == ["blocked"]
    assert verdict(old + "@pytest.mark.skip\n" + new) == ["blocked"]
    assert verdict(old + inside.replace("test_new", "fixture")) == ["blocked"]
    moved = [change("test_a.py", old + new, new), change("test_b.py", None, unless + old)]
    assert verdicts(*moved) == ["blocked"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
def test_a_command_in_a_file_from_powershell_is_found(encoding):
    change = FileChange("ship.ps1", None, "git push --force\r\n".encode(encoding))
    assert [finding.rule for finding in judge_content([change])] == ["git-push"]
