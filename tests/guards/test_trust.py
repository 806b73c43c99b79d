from cody.base.config.project import load_project
from tests.support import write_files

FILES = {
    "cody.toml": 'test = "pytest -q"\n',
    ".cody/rules/a.rules": 'prefix_rule(["npm", ["test", "ci"]])\nprefix_rule(["rm"], "prompt")\n',
    "src/app.py": "",
}


def test_trust_shows_what_it_allows_and_is_tied_to_the_content(user):
    repo = user.repo(FILES)

    def test_command():
        return load_project(repo, user.folders).test

    assert "--yes" in user.cody("trust", cwd=repo, expect=2).stderr
    assert test_command() is None
    shown = user.cody("trust", "--yes", cwd=repo / "src").stdout
    assert "pytest -q" in shown and "npm test|ci" in shown and " rm" not in shown
    assert test_command() == "pytest -q"
    write_files(repo, {"cody.toml": '\ufefftest = "pytest -q"\r\n'})
    assert test_command() == "pytest -q"
    write_files(repo, {".cody/rules/b.rules": 'prefix_rule(["curl"])'})
    assert test_command() is None
    assert user.json("trust", "--yes", cwd=repo)["trusted"]
    user.cody("trust", "--revoke", cwd=repo)
    assert test_command() is None


def test_nothing_broken_or_absent_is_trusted(user):
    repo = user.repo({})
    assert "cody init" in user.cody("trust", "--yes", cwd=repo, expect=2).stderr
    write_files(repo, {".cody/rules/a.rules": "\nprefix_rule([])"})
    assert "a.rules:2:" in user.cody("trust", "--yes", cwd=repo, expect=2).stderr
