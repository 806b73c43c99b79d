import pytest

from cody.base.config.project import Openings, load_project, openings, parse_project, setup_command
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError

PROJECT = """setup = "npm ci"
[sandbox]
ports = 5432
domains = ["Packages.Example.", "*.cdn.example"]
read = '..\\안내 서'
"""


def test_a_project_opens_nothing_until_it_is_trusted(user):
    user.configure(top='setup = "make deps"', more='[sandbox]\nports = [6379]\nread = "~/notes"')
    repo, config = user.repo({"cody.toml": PROJECT}), load_config(user.folders)

    project = load_project(repo, user.folders)
    assert openings(config, project) == Openings((6379,), (), (user.home / "notes",))
    assert setup_command(config, project) == "make deps"

    shown = user.cody("trust", "--yes", cwd=repo).stdout
    assert all(word in shown for word in ("npm ci", "5432", "packages.example", "안내 서"))
    project = load_project(repo, user.folders)
    assert openings(config, project) == Openings(
        (5432, 6379),
        ("*.cdn.example", "packages.example"),
        (user.home / "notes", user.folder / "안내 서"),
    )
    assert setup_command(config, project) == "npm ci"


@pytest.mark.parametrize(
    "line", ["ports = [0]", 'ports = ["db"]', 'domains = "*"', 'domains = "https://a.example/"']
)
def test_a_wrong_opening_is_refused_by_its_key(line):
    with pytest.raises(CodyError, match=f"sandbox.{line.split()[0]}"):
        parse_project(f"[sandbox]\n{line}", "cody.toml")
