import json
import threading

from cody.testing.api import Turn
from tests.credit.account import nano
from tests.runs.desk import MEND, WHICH, billed, ending, text_of
from tests.support import done, until, write_files


def test_an_answer_resumes_the_conversation_and_each_part_is_charged_once(desk):
    forty_cents = [Turn(tools=MEND.tools, input_tokens=0, output_tokens=20_000)]
    forty_cents += [done("One thing.", [WHICH], input_tokens=0, output_tokens=20_000)]

    run = desk.run(*forty_cents, expect=8)

    assert (run["status"], run["cost_usd"], desk.spent()) == ("waiting", 0.4, nano(0.4))
    assert desk.json("questions")["runs"][0]["questions"] == [WHICH]
    assert "Recommended: down" in desk.cody("questions").stdout
    assert desk.rules() == ["waiting"]

    desk.cody("off")
    desk.cody("answer", "last", "up", expect=3)
    desk.cody("on")
    desk.script(Turn.error(401, "authentication_error", "invalid x-api-key"))
    assert desk.json("answer", "last", "up", expect=3)["status"] == "waiting"
    desk.cody("on")

    write_files(desk.user.home, {"답.txt": "\ufeff내림으로\r\n해 줘\r\n"})
    desk.script(done("Rounded down.", input_tokens=0, output_tokens=10_000))
    run = desk.json("answer", "last", "--file", desk.user.home / "답.txt")

    assert (run["status"], run["files"], run["cost_usd"]) == ("ready", ["cart.py"], 0.5)
    assert desk.spent() == billed(desk.api) == nano(0.5)
    resumed = text_of(desk.api.requests[-1])
    assert "One thing." in resumed and "answers:\\n내림으로\\n해 줘" in resumed
    desk.cody("answer", "last", "again", expect=9)


def test_of_racing_answers_one_counts_and_it_may_end_in_more_questions(desk):
    block = f"I wonder.\n<<<QUESTIONS {json.dumps({'questions': [WHICH]})} >>>"
    desk.run(Turn(text=block), Turn(text=block), expect=8)
    others_refused = threading.Event()
    desk.script(lambda body: others_refused.wait(120) and done("More.", [{"question": "And tax?"}]))

    racers = [desk.start("answer", "last", text) for text in ("up", "down", "sideways")]
    until(lambda: sum(racer.poll() is not None for racer in racers) >= 2, 120)
    others_refused.set()

    assert sorted(ending(racer)[0] for racer in racers) == [8, 9, 9]
    assert desk.json("show", expect=None)["questions"][0]["question"] == "And tax?"


def test_questions_expire_after_72_hours(desk):
    desk.run(done("?", [WHICH]), expect=8)
    almost, past = ({"CODY_AGENT_TIME_SHIFT_SEC": str(h * 3600)} for h in (71.9, 72))

    assert len(desk.json("questions", env=almost)["runs"]) == 1
    assert desk.json("clean", "--older-than-days", "0", env=almost)["runs"] == []
    assert "expired" in desk.cody("answer", "last", "up", env=past, expect=9).stderr
    assert desk.json("show", expect=None)["status"] == "expired"
