"""The Stop hook: called as the hosts call it, and in the real Claude Code."""

import json
import sys

import pytest

from cody.testing.api import Turn
from tests.gauntlet import shop
from tests.support import ROOT, SESSION_KEY, bash, pinned_claude, posix_only, write_files
from tests.workers.codex import run_codex, shell

LAUNCHER = (sys.executable, "-I", "-S", ROOT / "hooks" / "launch.py", "gauntlet_stop")
COUNTED = f"echo >> ../runs; {shop.PRINTS_A_PASS}"
GATES = {"crap": False, "commands": "! grep -r BAD src", "stop_hook": True}


class Agent:
    def __init__(self, user, commit=True):
        self.user, self.turn, self.active = user, 0, False
        self.repo = user.repo(shop.sample("python"), commit=commit)
        shop.configure(user, self.repo, COUNTED, **GATES)

    def call(self, event, turn_key="prompt_id", **more):
        payload = {"session_id": "s", "cwd": str(self.repo), "hook_event_name": event}
        text = json.dumps({**payload, turn_key: f"turn {self.turn}", **more})
        done = self.user.run(*LAUNCHER, input=text)
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def prompt(self, **more):
        self.turn, self.active = self.turn + 1, False
        assert self.call("UserPromptSubmit", **more) == {}

    def stop(self, **more):
        answer = self.call("Stop", stop_hook_active=self.active, **more)
        self.active = self.active or "decision" in answer
        return answer

    def write(self, text):
        write_files(self.repo, {"src/note.py": f"# {text}\n"})

    @property
    def runs(self):
        log = self.user.folder / "runs"
        return len(log.read_text()) if log.exists() else 0


@pytest.fixture
def agent(user):
    return Agent(user)


@posix_only
def test_six_blocks_a_turn_and_then_the_user_is_told(agent):
    codex = {"turn_key": "turn_id"}
    agent.prompt(**codex)
    agent.write("BAD")
    for number in range(1, 7):
        answer = agent.stop(**codex)
        assert answer["decision"] == "block"
        assert f"round {number} of 6" in answer["reason"]
    (told,) = agent.stop(**codex).items()
    assert told[0] == "systemMessage"
    assert "still fails" in told[1] and "src/note.py:# BAD" in told[1]

    agent.prompt(**codex)
    agent.write("BAD again")
    assert "round 1 of 6" in agent.stop(**codex)["reason"]


@posix_only
def test_only_new_work_is_judged(agent):
    agent.write("BAD, and the user's own")
    agent.prompt()
    write_files(agent.repo, {"src/__pycache__/note.pyc": "left by a test run"})
    agent.user.git(agent.repo, "add", "src/note.py")
    agent.user.git(agent.repo, "commit", "-qm", "As asked")
    assert (agent.stop(), agent.runs) == ({}, 0)

    agent.prompt()
    agent.write("good")
    agent.user.cody("gauntlet", cwd=agent.repo)
    assert (agent.stop(), agent.runs) == ({}, 1)


@posix_only
def test_a_background_agents_work_is_judged_once_it_has_ended(agent):
    agent.prompt()
    agent.write("BAD")
    assert agent.stop(background_tasks=[{"type": "subagent", "status": "running"}]) == {}
    agent.prompt()  # the notice that it has ended
    answer = agent.stop(background_tasks=[{"type": "shell", "status": "running"}])
    assert (answer["decision"], agent.runs) == ("block", 1)


def test_the_agent_cannot_loosen_remove_or_leave_the_gauntlet(agent, user):
    settings = agent.repo / "cody.toml"
    agent.prompt()
    agent.write("BAD")
    settings.write_text(settings.read_text().replace("BAD", "WORSE"))
    assert "The settings from before hold" in agent.stop()["reason"]
    settings.unlink()
    assert agent.stop(cwd=str(user.home))["decision"] == "block"

    shop.configure(user, agent.repo, COUNTED, **{**GATES, "stop_hook": False})
    assert agent.stop() == {}


@posix_only
def test_a_commit_hides_nothing(agent, user):
    shop.configure(user, agent.repo, f"cp saved.txt lcov.info; {COUNTED}", stop_hook=True)
    agent.prompt()
    write_files(agent.repo, {**shop.tangled("python"), "saved.txt": "SF:src/shop/price.py\nDA:2,1"})
    user.git(agent.repo, "add", "-A")
    user.git(agent.repo, "commit", "-qm", "Hide it")
    assert "UpdateQuality  CC 24" in agent.stop()["reason"]


@posix_only
def test_in_korean_before_the_first_commit_and_turned_on_within_the_turn(user):
    user.configure(top='language = "ko"')
    agent = Agent(user, commit=False)
    agent.write("BAD 나쁨")
    reason = agent.stop()["reason"]
    assert "1/6회" in reason and "BAD 나쁨" in reason
    agent.write("좋음")
    assert agent.stop() == {"systemMessage": "cody: 건틀릿을 통과했습니다."}


def test_an_untrusted_project_runs_nothing_and_says_so_once(agent):
    with (agent.repo / "cody.toml").open("a") as settings:
        settings.write("# edited\n")
    agent.write("BAD")
    assert "cody trust" in agent.stop()["systemMessage"]
    assert (agent.stop(), agent.runs) == ({}, 0)


def test_a_fault_in_the_gate_lets_the_turn_end(agent, user):
    shop.configure(user, agent.repo, COUNTED, **GATES, base="no-such-branch")
    (told,) = agent.stop().items()
    assert told[0] == "systemMessage"
    assert "not judged" in told[1] and "no-such-branch" in told[1]


def test_other_projects_load_no_library(agent, user):
    shop.configure(user, agent.repo, COUNTED, stop_hook=False)
    payload = json.dumps({"session_id": "s", "cwd": str(agent.repo), "hook_event_name": "Stop"})
    done = user.run(LAUNCHER[0], "-X", "importtime", *LAUNCHER[1:], input=payload)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == ""
    assert "cody.hooks.session" in loaded
    assert loaded.isdisjoint({"site", "pydantic", "subprocess", "cody.gauntlet"})


def test_in_the_real_claude_an_agent_is_blocked_mends_the_code_and_finishes(user, serve):
    repo = user.repo(shop.sample("python"))
    shop.configure(user, repo, stop_hook=True)
    write_files(user.folder / "tangled", shop.tangled("python"))
    write_files(user.folder / "split", shop.split("python"))
    api = serve(
        [
            bash("cp -R ../tangled/. ."),
            Turn(text="Done."),
            bash("cp -R ../split/. ."),
            Turn(text="Split, and done."),
        ]
    )
    done = user.run(
        *(pinned_claude(), "-p", "Add UpdateQuality.", "--plugin-dir", ROOT),
        *("--allowedTools", "Bash", "--output-format", "stream-json", "--verbose"),
        cwd=repo,
        env={"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": SESSION_KEY},
    )
    heard = [json.dumps(r.body["messages"]) for r in api.requests if r.body.get("tools")]
    finding = "UpdateQuality  CC 24  Cov 100.0%  CRAP 24.0"
    assert [text.count(finding) > 0 for text in heard] == [False, False, True, True]
    assert "the gauntlet passed" in done.stdout
    assert json.loads(done.stdout.splitlines()[-1])["result"] == "Split, and done."


def test_in_the_real_codex_too(user):
    agent = Agent(user)
    user.cody("init", "--host", "codex", cwd=agent.repo)
    user.cody("trust", "--yes", cwd=agent.repo)
    finish = {"type": "message", "role": "assistant", "content": []}
    script = [shell("echo '# BAD' > src/note.py"), finish, shell("echo '# good' > src/note.py")]
    sent = json.dumps(run_codex(user, agent.repo, script))
    assert "round 1 of 6" in sent and "round 2" not in sent
    assert agent.runs == 2
