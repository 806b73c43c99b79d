import json
import subprocess
import threading

import filelock
import psutil
import pytest

from cody.base.core.clock import now
from cody.base.core.files import MB
from cody.base.store.records import Question, Run
from tests.hooks.host import HEADLESS, LAUNCHER, PAYLOADS, expiring, recorded, reply_row
from tests.support import posix_only, until

WINDOW = "[tail]\ncontext_window = 500000"
PROMPT = {"type": "user", "message": {"content": "Fix it."}}
TOOL_USE = reply_row(900, {"type": "tool_use"})
FULL = "[API] $200.00 / $200 (floor $100 · est.)"


def tail(host, **changes):
    return host.call("tail", "user_prompt_submit", **changes)["additionalContext"].split("\n")[-1]


def status_line(host, *arguments, name="statusline", **changes):
    return host.output("status_line", name, *arguments, env={"NO_COLOR": "1"}, **changes)


@pytest.mark.parametrize(
    ("language", "line"),
    [
        (
            "ko",
            "[컨텍스트] 32.1% (160,529 / 500,000 토큰) · [API] $187.40 / $200 (하한 $100 · 추정)",
        ),
        (
            "en",
            "[Context] 32.1% (160,529 / 500,000 tokens) · [API] $187.40 / $200 (floor $100 · est.)",
        ),
    ],
)
def test_the_line_is_exact(host, language, line):
    host.configure(language, more=WINDOW)
    host.spend("12.60")
    host.converse(reply_row(160_529), reply_row(77, isSidechain=True), PROMPT)
    assert tail(host, env={"CODY_AGENT_TIME_SHIFT_SEC": "90000"}) == line


def test_the_burn_window_and_the_expiry_come_with_time_alone(host):
    cycle = 'cycle = { mode = "fixed", expires_at = 2100-11-02T00:00:00+09:00 }'
    host.configure("ko", credit=f'grant_usd = 200\ntimezone = "Asia/Seoul"\n{cycle}')
    left = host.ledger.route().expires_at - now()
    assert tail(host, env={"CODY_AGENT_TIME_SHIFT_SEC": str(left - 3600)}) == (
        "[API] $200.00 / $200 (하한 $1 · 추정) · 소진 창(~2일 00:00)"
    )
    assert tail(host, env={"CODY_AGENT_TIME_SHIFT_SEC": str(left + 1)}) == (
        "[API] $0.00 / $200 (하한 $100 · 만료) · 구독 폴백 중(만료)"
    )


def test_spending_emergencies_runs_and_questions(host):
    host.configure("ko", credit=expiring(100))
    host.spend("0.80")
    host.spend("0.40", "manual")
    asked = [Question(question="Which?")] * 2
    host.services.runs.save(
        Run.from_fields(id="waits", status="waiting", questions=asked, answer_by=now() + 999)
    )
    host.services.runs.save(
        Run.from_fields(id="late", status="waiting", questions=asked, answer_by=now() - 1)
    )
    host.services.runs.save(Run.from_fields(id="spent", emergency="manual"))
    with filelock.FileLock(host.user.folders.run_lock("spent")):
        assert tail(host).endswith("추정) · 오늘 $1.20 · 비상 API 중(1건) · 질문 대기 2건")
        assert status_line(host).endswith("실행 1건 $1.20 · 답변 대기 1건 $0.00 /cody-questions\n")
    # Its supervisor has gone, whatever the record says.
    assert tail(host).endswith("추정) · 오늘 $1.20 · 비상 오늘 $0.40 · 질문 대기 2건")
    assert "실행" not in status_line(host)
    assert "질문" not in tail(host, prompt="/cody:cody-questions")


def test_an_unknown_context_is_left_out(host):
    host.configure()
    assert tail(host) == FULL
    host.transcript.write_bytes((PAYLOADS / "transcript.jsonl").read_bytes())
    assert tail(host) == FULL
    host.call("tail", "stop", last_assistant_message=FULL)
    assert tail(host) == f"[Context] 9.2% (36,606 / 400,000 tokens) · {FULL}"
    host.converse({"type": "system", "subtype": "compact_boundary"}, PROMPT)
    assert tail(host) == FULL


def test_the_window_follows_the_hosts_own_percentage(host):
    host.configure()
    host.converse(reply_row(36_606))
    status_line(
        host, context_window={**recorded("statusline")["context_window"], "used_percentage": 12}
    )
    assert "12.2% (36,606 / 300,000 tokens)" in tail(host)


def test_only_the_end_of_a_huge_transcript_is_read(host):
    host.configure(more=WINDOW)
    host.converse(reply_row(111))
    with host.transcript.open("r+b") as transcript:
        transcript.truncate(600 * MB)
    assert tail(host) == FULL
    host.converse({}, reply_row(5_000), {"type": "user", "message": {"content": "x" * MB}})
    assert "(5,000 / 500,000 tokens)" in tail(host)


def test_stop_shows_a_missing_tail_with_the_last_reply_counted(host):
    host.configure(more=WINDOW)
    host.converse(PROMPT, TOOL_USE, reply_row(50_000))
    shown = {"systemMessage": f"[Context] 10.0% (50,000 / 500,000 tokens) · {FULL}"}
    assert host.call("tail", "stop") == shown
    assert host.call("tail", "stop", last_assistant_message=FULL + "\nmore" * 15) == shown
    assert host.call("tail", "stop", last_assistant_message=f"**{FULL}**" + "\nmore" * 14) == {}
    assert host.call("tail", "stop", env=HEADLESS) == {}
    assert host.call("tail", "stop", agent_id="a77") == {}


def test_stop_waits_for_a_transcript_that_lags(host, monkeypatch):
    from cody.hooks import transcript

    monkeypatch.setattr(transcript, "CATCH_UP_SECONDS", 30)
    host.converse(PROMPT, TOOL_USE)
    threading.Timer(0.1, host.converse, [reply_row(5_000)]).start()
    transcript.wait_for_answer(str(host.transcript), "Fixed the typo.")
    assert transcript.tokens_in_context(str(host.transcript)) == 5_000


def test_enforcing_blocks_once_and_only_after_tools(host):
    host.configure(more="[tail]\nenforce = true")
    host.converse(PROMPT, TOOL_USE, reply_row(1000))
    assert host.call("tail", "stop")["decision"] == "block"
    assert "decision" not in host.call("tail", "stop", stop_hook_active=True)
    host.converse(PROMPT, reply_row(1000))
    assert "decision" not in host.call("tail", "stop")


def test_a_broken_config_is_mentioned_once_and_its_turn_has_no_tail(host):
    host.user.configure(credit="grant = 200")
    assert "grant_usd" in host.call("tail", "user_prompt_submit")["systemMessage"]
    assert host.call("tail", "user_prompt_submit", prompt_id="second") == {}
    assert status_line(host) == "API ? · cody doctor\n"
    host.user.configure()
    assert host.call("tail", "stop", prompt_id="second") == {}
    assert tail(host) == FULL


@posix_only
def test_the_status_line_is_coloured_and_keeps_the_earlier_one(host):
    assert status_line(host) == "API - · cody setup\n"
    host.configure()
    own = "API $200.00/$200 · floor $100\n"
    assert status_line(host, name="statusline_before_first_reply") == own
    assert "\x1b[32mAPI $200.00/$200\x1b[0m" in host.output("status_line", "statusline")
    earlier = host.user.home / "earlier.json"
    earlier.write_text(json.dumps({"command": "grep -o '프로젝트' | head -1"}))
    assert status_line(host, earlier) == f"프로젝트\nctx 9.2% · {own}"


@posix_only
def test_a_slow_earlier_line_leaves_no_process_behind(host):
    host.configure()
    earlier, pids = host.user.home / "earlier.json", host.user.home / "pids"
    child = f"sh -c 'echo $$ >> \"{pids}\"; exec sleep 300'"
    earlier.write_text(json.dumps({"command": f"({child} &); {child} | cat"}))

    def started():
        return pids.read_text().split() if pids.exists() else []

    assert "API $200.00" in status_line(host, earlier)
    command = [*LAUNCHER, "status_line", earlier]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=host.user.env) as cancelled:
        cancelled.stdin.write(host.payload("statusline"))
        cancelled.stdin.close()
        until(lambda: len(started()) == 4)
        cancelled.terminate()
    states = {str(each.pid): each.info["status"] for each in psutil.process_iter(["status"])}
    assert {states.get(pid, "zombie") for pid in started()} == {"zombie"}
