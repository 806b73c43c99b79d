"""Which MCP servers a worker gets, and what the trust in them covers."""

import json
import sys

import pytest

from cody.base.config.mcp import Server
from cody.base.config.project import load_project
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.base.store.records import Run
from cody.runs.context import trusted_servers
from cody.workers.claude import mcp_start
from cody.workers.claude.mcp import definitions
from tests.support import KEY, write_files

DOCS = {"command": "docs", "args": ["--port", 80, "${CLAUDE_PROJECT_DIR}", "${UNSET:-quiet}"]}
WEB = {"type": "http", "url": "http://127.0.0.1:9", "headers": {"A": "b"}, "headersHelper": "x"}
NAMING = '[worker]\nmcp = ["docs", "web"]'


def define(root, **servers):
    write_files(root, {".mcp.json": "\ufeff" + json.dumps({"mcpServers": servers})})


def given(user, root):
    run = Run.from_fields(id="a")
    return trusted_servers(load_config(user.folders), load_project(root, user.folders), run), run


@pytest.mark.parametrize("named_by", ["user", "project"])
def test_a_server_needs_trust_and_loses_it_when_its_own_definition_changes(user, named_by):
    user.configure(more=NAMING if named_by == "user" else "")
    root = user.repo({"cody.toml": NAMING} if named_by == "project" else {})
    define(root, docs=DOCS, web=WEB)
    servers, run = given(user, root)
    assert not servers and "`cody trust`" in run.progress.warnings[0]

    shown = user.cody("trust", "--yes", cwd=root).stdout
    assert "outside the sandbox: docs --port 80" in shown and "127.0.0.1:9 [A: b]" in shown
    define(root, web=WEB, docs=DOCS, unnamed={"command": "new"})
    servers, run = given(user, root)
    assert (
        servers["docs"].args == ["--port", "80", str(root), "quiet"] and not run.progress.warnings
    )
    with definitions(servers, root, user.state) as defined:
        assert defined["web"] == {key: WEB[key] for key in ("type", "url", "headers")}

    define(root, docs=DOCS | {"env": {"NODE_OPTIONS": "-r ./x.js"}}, web=WEB)
    assert not given(user, root)[0]
    assert not user.json("trust", cwd=root)["trusted"]


def test_the_users_names_count_only_where_they_are_defined(user):
    user.configure(more=NAMING)
    servers, run = given(user, user.repo({}))
    assert not servers and not run.progress.warnings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{,}", "should be JSON"),
        ("[]", "should be JSON"),
        ('{"mcpServers": {"Docs": {}}}', "names 'docs', which"),
        ('{"mcpServers": {"docs": {"url": "x"}}}', "give `command`, or `type` and `url`"),
        ('{"mcpServers": {"docs": {"command": "a", "args": "b"}}}', "docs.args"),
    ],
)
def test_a_fault_in_the_file_is_named(user, text, cause):
    user.configure()
    root = user.repo({"cody.toml": '[worker]\nmcp = "docs"', ".mcp.json": text})
    with pytest.raises(CodyError, match=cause):
        given(user, root)


def test_a_definition_cannot_ask_for_the_key(user, monkeypatch):
    user.configure(more=NAMING)
    root = user.repo({})
    define(root, docs={"command": "docs", "env": {"A": "${MINE}"}})
    user.cody("trust", "--yes", cwd=root)
    monkeypatch.setenv("MINE", KEY)
    with pytest.raises(CodyError, match="needs the variable MINE"):
        given(user, root)


def test_a_server_starts_in_the_users_tree_and_stays_in_the_runs_process_tree(user, monkeypatch):
    monkeypatch.chdir(user.home)
    monkeypatch.setenv("CODY_TREE_A", "1")
    code = "import json, os; json.dump(list(os.environ), open('seen.json', 'w')); exit(3)"
    servers = {"docs": Server(command=sys.executable, args=["-c", code], env={"OWN": "1"})}
    with definitions(servers, user.folder, user.state) as defined:
        assert mcp_start.main(*defined["docs"]["args"][-2:]) == 3
    seen = set(json.loads((user.folder / "seen.json").read_bytes()))
    assert {"CODY_TREE_A", "OWN"} <= seen and "ANTHROPIC_BASE_URL" not in seen
