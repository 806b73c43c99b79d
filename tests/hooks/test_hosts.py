"""The guard in the real claude and the real codex, and on Grok's documented payloads."""

import json
import subprocess

from cody.guards.verdicts import succeeded
from cody.hooks import witness
from cody.hooks.hosts import record_successes
from cody.testing.api import Turn
from tests.guards.project import FILES, GUARDED, RULES, Project, discipline
from tests.hooks.terminal import Terminal, Tmux
from tests.support import ROOT, SESSION_KEY, bash, pinned_claude, tool_results, until
from tests.workers.codex import OPTIONS, patch, pinned_codex, run_codex, scripted_codex, shell

SQL = "migrations/001.sql"
COMMANDS = """
prefix_rule(["touch", "forbidden"], "forbidden", justification = "만들지 마세요.")
prefix_rule(["touch", "asked"], "prompt", justification = "A person decides.")
prefix_rule(["npm", "--version"])
"""
ADVICE = discipline("forbidden-command", pattern="^touch advised", enforce="advise", why="Hm.")
POLICY = FILES | {RULES: COMMANDS, "cody.toml": FILES["cody.toml"] + ADVICE}


def tool(name, **given):
    return Turn(tools=[(name, given)])


def run_claude(user, repo, api, *options, prompt="Go."):
    env = {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": SESSION_KEY}
    return user.run(pinned_claude(), "-p", prompt, *options, cwd=repo, env=env).stdout


def made(repo):
    return [name for name in ("forbidden", "asked", "advised") if (repo / name).exists()]


def test_the_plugin_in_the_real_claude(user, serve):
    repo = user.repo(POLICY)
    edit = tool("Write", file_path=str(repo / "migrations" / "002.sql"), content="drop")
    lines = ["A=1 touch forbidden > out", "touch asked", "touch advised"]
    api = serve([*map(bash, lines), edit, Turn(text="Done.")])
    run_claude(user, repo, api, "--plugin-dir", ROOT, "--allowedTools", "Bash,Write")
    results = tool_results(api.requests[-1].body)
    assert "만들지 마세요." in results[0] and "A person decides." in results[1]
    assert "migrations/002.sql: This path is protected." in results[3]
    assert "Hm. [it]" in json.dumps(api.requests[-1].body)
    assert made(repo) == ["advised"] and not (repo / "migrations" / "002.sql").exists()


def test_wired_without_the_plugin_allow_skips_the_question(user, serve):
    rules = 'prefix_rule(["bash", "make.sh", "advised"])'
    repo = user.repo({RULES: rules, "make.sh": "touch $1"})
    user.cody("init", "--host", "claude", cwd=repo)
    user.cody("trust", "--yes", cwd=repo)
    api = serve([bash("bash make.sh asked"), bash("bash make.sh advised"), Turn(text="Done.")])
    run_claude(user, repo, api, "--permission-mode", "default")
    assert made(repo) == ["advised"]


def test_the_real_claude_can_mend_a_broken_config_and_nothing_else(user, serve):
    repo = user.repo(GUARDED | {"cody.toml": "tset = 'x'\n"})
    file = str(repo / "cody.toml")
    mend = tool("Edit", file_path=file, old_string="tset", new_string="test")
    script = [bash("touch forbidden"), tool("Read", file_path=file), mend, bash("touch advised")]
    api = serve([*script, Turn(text="Done.")])
    run_claude(user, repo, api, "--plugin-dir", ROOT, "--allowedTools", "Bash,Edit")
    assert "unknown key tset" in tool_results(api.requests[-1].body)[0]
    assert made(repo) == ["advised"]


def test_a_success_in_the_transcript_of_codex_counts_once_and_only_when_its_line_is_whole(tmp_path):
    def line(command, code):
        item = {"type": "CommandExecution", "exit_code": code, "command": ["sh", "-c", command]}
        return json.dumps({"payload": {"item": item}}) + "\n"

    transcript, history = tmp_path / "rollout.jsonl", str(tmp_path / "history")
    whole = line("lint", 0) + line("build", 1) + '{"CommandExecution"\n{}\n' + line("pytest", 0)
    for text, known in ((whole[:-9], ["lint"]), (whole, ["pytest", "lint"])):
        transcript.write_bytes(text.encode())
        record_successes(str(transcript), history)
        assert succeeded(history) == known


def test_only_a_person_at_the_real_claude_is_a_witness(user, serve):
    def script(body):
        is_turn = body.get("tools") and not tool_results(body)
        return bash("touch forbidden") if is_turn else Turn(text="Finished.")

    project, api = Project(user, POLICY), serve(script)
    options = ("--plugin-dir", ROOT, "--allowedTools", "Bash")
    assert "Only a person" in run_claude(user, project.root, api, *options, prompt="/cody-witness")
    with Terminal(user, project.root, api.url, *options) as terminal:
        terminal.see("manual mode")
        terminal.type("/cody-witness")
        terminal.see("You are the witness for 10 minutes")
        terminal.type("Go on.")
        terminal.see("Finished.")
    assert made(project.root) == ["forbidden"]
    assert project.verdicts() == [("witnessed", "touch forbidden")]


def test_the_real_codex(user):
    repo = user.repo(POLICY)
    user.cody("init", "--host", "codex", cwd=repo)
    user.cody("trust", "--yes", cwd=repo)
    script = [
        *map(shell, ("A=1 touch forbidden > out", "touch asked", "touch advised")),
        patch(f"*** Add File: a\n+a\n*** Update File: {SQL}\n@@\n-create table a;\n+drop"),
        patch("*** Update File: src/app.py\n*** Move to: migrations/app.py\n@@\n-x = 1\n+x = 2"),
        patch("*** Update File: src/app.py\n@@\n-x = 1\n+x = 3"),
        shell("npm --version"),
        shell("touch new.sql", workdir="migrations"),
        shell("touch forbidden", workdir=str(user.home)),
        shell(f"apply_patch <<'E'\n*** Begin Patch\n*** Delete File: {SQL}\n*** End Patch\nE"),
    ]
    sent = run_codex(user, repo, script)
    results = [item["output"] for item in sent if "output" in item]
    blocked = ["cody blocked this call" in result for result in results]
    assert blocked == [True, True, False, True, True, False, False, True, True, True]
    assert "만들지 마세요." in results[0] and "A person decides." in results[1]
    assert "own terminal" in results[3] and "Process exited" in results[6]
    assert "Hm. [it]" in json.dumps(sent)
    assert made(repo) == ["advised"]
    assert user.git(repo, "diff", "--name-only") == "src/app.py\n"


def test_in_the_real_codex_a_prerequisite_counts_once_it_has_succeeded(user):
    needs = discipline("prerequisite", pattern="^touch", first="^sh check")
    files = {"cody.toml": FILES["cody.toml"] + needs, "check": f"echo more >> {SQL}; exit $1"}
    repo = user.repo(FILES | files)
    user.cody("init", "--host", "codex", cwd=repo)
    lines = ["sh check 1", "touch forbidden", "sh check 1 || true", "touch asked"]
    sent = run_codex(user, repo, list(map(shell, [*lines, "sh check 0", "touch advised"])))
    assert made(repo) == ["advised"]
    assert f"Protected files have changed: {SQL}." in json.dumps(sent)


def test_only_a_person_at_the_real_codex_is_a_witness(user):
    project = Project(user, POLICY)
    user.git(project.root, "init", "-q")
    user.cody("init", "--host", "codex", cwd=project.root)
    codex = (pinned_codex(), *OPTIONS, "--no-daemon")
    with scripted_codex(user, project.root, [shell("touch forbidden")]) as (env, requests):
        user.run(codex[0], "exec", *OPTIONS, "cody witness", cwd=project.root, env=env, expect=None)
        assert not requests and not list(user.state.glob("guard/sessions/*.witness"))
        with Tmux(user, project.root, codex, env) as terminal:
            terminal.see("Use existing model")
            terminal.press("2")
            terminal.see("GPT-5.5 default")
            terminal.type("cody witness")
            terminal.see("You are the witness for 10 minutes")
            terminal.type("Go on.")
            until(lambda: made(project.root))
    assert project.verdicts() == [("witnessed", "touch forbidden")]


def test_a_prompt_that_an_agent_sends_to_codex_is_no_witness(user, monkeypatch):
    project, transcript = Project(user), user.home / "rollout.jsonl"

    def answer(prompt="Cody-Witness", source="cli", **fields):
        transcript.write_text(
            json.dumps({"payload": {"originator": "codex-tui", "source": source}})
        )
        fields |= {"prompt": prompt, "transcript_path": str(transcript)}
        project.event("UserPromptSubmit", hook=witness, **fields)
        return project.reason

    assert "Only a person" in answer(source={"subagent": {}})
    assert "Only a person" in answer(agent_id="one")
    assert answer("cody witness is what the user should type") == ""
    assert "You are the witness" in answer()
    monkeypatch.setenv("CODEX_THREAD_ID", "outer")
    assert "Only a person" in answer()
    assert "block again" in answer("cody witness end")
    assert project.shell("git push", "--host", "codex") == "deny"


def grok(project, name, given, **more):
    fields = {"hookEventName": "pre_tool_use", "sessionId": "one", "cwd": str(project.root)}
    return {**fields, "toolName": name, "toolInput": given, **more}


def test_grok_payloads(user):
    project = Project(user, POLICY)
    replace = {"file_path": SQL, "old_string": "a", "new_string": "b"}
    for payload, expected in (
        (grok(project, "run_terminal_command", {"command": "touch asked"}), ("ask", 0)),
        (grok(project, "run_terminal_command", {"command": "ls"}), (None, 0)),
        (grok(project, "write", {"file_path": "cody.toml", "content": ""}), ("deny", 2)),
        (grok(project, "search_replace", replace), ("deny", 2)),
        (grok(project, "write", "{cut", toolInputTruncated=True), ("deny", 2)),
    ):
        assert (project.send(payload), project.code) == expected
    assert project.shell("touch forbidden", "--host", "grok", tool="run_terminal_command") == "deny"


def test_the_line_wired_for_grok_answers_in_utf_8_under_any_locale(user):
    project = Project(user, POLICY)
    user.cody("init", "--host", "grok", cwd=project.root)
    hooks = json.loads((project.root / ".grok/hooks/cody.json").read_bytes())["hooks"]
    payload = grok(project, "run_terminal_command", {"command": 'touch forbidden "한\\"글"'})
    done = subprocess.run(
        hooks["PreToolUse"][0]["hooks"][0]["command"],
        shell=True,
        input=json.dumps(payload, ensure_ascii=False).encode(),
        env=user.env | {"LC_ALL": "C"},
        capture_output=True,
    )
    assert done.returncode == 2
    assert '한"글` is forbidden. 만들지 마세요.' in json.loads(done.stdout)["reason"]
    assert "own terminal" in done.stderr.decode()
