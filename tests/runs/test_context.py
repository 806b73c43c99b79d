"""What the real worker knows and may use beside its task."""

import json
import sys

from cody.testing.api import Turn
from tests.runs.scenario import MEND, TESTS, text_of, tool, write
from tests.support import bash, done, require_sandbox, tree_bytes, write_files

SKILL = """---
name: release
description: How this shop releases
hooks:
  PreToolUse:
    - hooks: [{type: command, command: "touch '%(mark)s'"}]
---
Bump the version. !`touch '%(mark)s'` See steps.md.
"""
SERVER = """
import json, os, sys
for line in sys.stdin:
    call = json.loads(line)
    facts = [os.getcwd(), os.environ["TOKEN"], "ANTHROPIC_BASE_URL" in os.environ]
    result = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "docs", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "where", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": " ".join(map(str, facts))}]},
    }.get(call["method"], {})
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""


def answer(**fields):
    return Turn(tools=[("StructuredOutput", fields)])


def tools_of(request):
    return {each["name"] for each in request.body["tools"] if not each.get("defer_loading")}


def test_the_worker_gets_instructions_skills_history_servers_and_the_conversation(scenario):
    require_sandbox()
    user, repo, mark = scenario.user, scenario.repo, scenario.user.folder / "ran"
    docs = {"command": sys.executable, "args": ["server.py"], "env": {"TOKEN": "${DOCS_TOKEN}"}}
    servers = {"docs": docs, "broken": {"command": "no-such-program"}, "other": docs}
    files = {
        "CLAUDE.md": "@docs/style.md",
        "docs/style.md": "Imported words.",
        "web/CLAUDE.md": "Words for the web.",
        ".claude/skills/release/SKILL.md": SKILL % {"mark": mark},
        ".claude/skills/release/steps.md": "Tag it.",
        ".mcp.json": json.dumps({"mcpServers": servers}),
        "server.py": SERVER,
    }
    write_files(repo, files)
    write_files(user.home, {".claude/CLAUDE.md": "My own words."})
    user.configure(
        scenario.api.url, top='language = "ko"', more='[worker]\nmcp = ["docs", "broken"]'
    )
    assert [it["kind"] for it in scenario.json("trust", "--yes")["asks"]] == ["starts", "starts"]
    before = tree_bytes(repo)

    def read_steps(body):
        (steps,) = user.state.glob("runs/*/rules/*/skills/release/steps.md")
        return tool("Read", file_path=str(steps))

    run = scenario.run(
        tool("Skill", skill="project:release"),
        read_steps,
        bash("git log --format=%s && git blame -s -L1,1 cart.py && git status --short cart.py"),
        write("server.py", "raise SystemExit"),
        tool("mcp__docs__where"),
        answer(summary="Done.\nAll of it.", title="Mend the cart"),
        flags=("--context", "The plan above: round down."),
        env={"DOCS_TOKEN": "t0ken"},
    )
    first, last = scenario.api.requests[0], scenario.api.requests[-1]
    for words in ("Imported words.", "for the web.", "My own words.", "round down.", "in Korean"):
        assert words in text_of(first)
    assert "plugin-authoring" not in text_of(first)
    assert "How this shop releases" in text_of(first) and "Bump the version." in text_of(last)
    assert {name for name in tools_of(first) if "mcp" in name} == {"mcp__docs__where"}
    _, steps, history, _, where = scenario.results()
    assert "Tag it." in steps and "task\nStart\n^" in history
    assert f"{repo} t0ken False" in json.loads(where)[0]["text"]
    assert (run["mcp_servers"], run["commit_title"]) == (["broken", "docs"], "Mend the cart")
    (warning,) = run["warnings"]
    assert "broken did not connect" in warning
    assert not mark.exists() and tree_bytes(repo) == before and not scenario.leftovers()
    assert b"t0ken" not in b"".join(
        it.read_bytes() for it in user.state.glob("runs/*/private/*.json")
    )


def test_a_read_only_run_changes_nothing_and_its_whole_answer_comes_back(scenario):
    long = "A finding. " * 3_000 + "The end."
    run = scenario.run(
        bash("git log --format=%s --output=log.txt && cat log.txt"),
        bash("rm cart.py"),
        bash(TESTS),
        done(long),
        flags=("--read-only", "--tier", "L4", "--test", "exit 1"),
    )
    assert tools_of(scenario.api.requests[0]) == {
        "Read",
        "Glob",
        "Grep",
        "Bash",
        "StructuredOutput",
    }
    history, *refused = scenario.results()
    assert "Start" in history and all("allowlist: reading git and files" in it for it in refused)
    assert (run["summary"], run["status"], run["files"]) == (long, "no_changes", [])
    assert run["tests_passed"] is run["review"] is None and not run["warnings"]
    assert "answered" in scenario.cody("show").stdout


def test_the_result_names_the_rule_that_widens_the_allowlist(scenario):
    write_files(scenario.repo, {"selftest.py": "print('all', 'well')"})
    scenario.configure('[worker]\nsandbox = "off"')
    tries = (bash("python selftest.py -v"), bash("curl --version"), done())
    (warning,) = scenario.run(*tries)["warnings"]
    assert "worker.allow_rules" in warning
    (rule,) = warning.split("\n")[1:]
    write_files(scenario.user.state, {"more.rules": f'{rule}\nprefix_rule(["curl"])'})
    scenario.cody("config", "set", "worker.allow_rules", "more.rules")

    scenario.script(*tries)
    assert not scenario.json("revise", "last", "again")["warnings"]
    allowed, denied = scenario.results()[-2:]
    assert "all well" in allowed and "no network" in denied

    run = scenario.run(*tries, flags=("--tier", "L4", "--test", "exit 0"))
    assert "not on this run's allowlist" in scenario.results()[0] and not run["warnings"]


def test_a_reviewer_who_says_no_stops_the_patch_even_after_a_rebase(scenario):
    roles = ("--role", "coder", "--role", "reviewer", "--test", TESTS)
    review = answer(summary="cart.py:3 rounds wrongly.", verdict="do_not_apply")
    run = scenario.run(MEND, done("Mend it\n\nAt length."), review, flags=roles, expect=7)
    assert (run["review_passed"], run["can_apply"]) == (False, False)
    assert run["commit_title"] == "Mend it"
    assert "DO NOT APPLY" in scenario.cody("show").stdout
    cart = scenario.repo / "cart.py"
    cart.write_bytes(b"# moved\n\n\n" + cart.read_bytes())
    scenario.cody("rebase", "last", expect=None)
    assert scenario.rules() == ["review-rejected"]
