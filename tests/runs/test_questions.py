import json
import threading

from cody.testing.api import Turn
from tests.money.credit.account import nano
from tests.runs.scenario import MEND, WHICH, billed, ending, text_of
from tests.support import done, until, write_files


def test_an_answer_resumes_the_conversation_and_each_part_is_charged_once(scenario):
    forty_cents = [Turn(tools=MEND.tools, input_tokens=0, output_tokens=20_000)]
    forty_cents += [done("One thing.", [WHICH], input_tokens=0, output_tokens=20_000)]

    run = scenario.run(*forty_cents, expect=8)

    assert (run["status"], run["cost_usd"], scenario.spent()) == ("waiting", 0.4, nano(0.4))
    assert scenario.json("questions")["runs"][0]["questions"] == [WHICH]
    assert "Recommended: down" in scenario.cody("questions").stdout
    assert scenario.rules() == ["waiting"]

    scenario.cody("off")
    scenario.cody("answer", "last", "up", expect=3)
    scenario.cody("on")
    scenario.script(Turn.error(401, "authentication_error", "invalid x-api-key"))
    assert scenario.json("answer", "last", "up", expect=3)["status"] == "waiting"
    scenario.cody("on")

    write_files(scenario.user.home, {"답.txt": "\ufeff내림으로\r\n해 줘\r\n"})
    scenario.script(done("Rounded down.", input_tokens=0, output_tokens=10_000))
    run = scenario.json("answer", "last", "--file", scenario.user.home / "답.txt")

    assert (run["status"], run["files"], run["cost_usd"]) == ("ready", ["cart.py"], 0.5)
    assert scenario.spent() == billed(scenario.api) == nano(0.5)
    resumed = text_of(scenario.api.requests[-1])
    assert "One thing." in resumed and "answers:\\n내림으로\\n해 줘" in resumed
    scenario.cody("answer", "last", "again", expect=9)


def test_of_racing_answers_one_counts_and_it_may_end_in_more_questions(scenario):
    block = f"I wonder.\n<<<QUESTIONS {json.dumps({'questions': [WHICH]})} >>>"
    scenario.run(Turn(text=block), Turn(text=block), expect=8)
    others_refused = threading.Event()
    scenario.script(
        lambda body: others_refused.wait(120) and done("More.", [{"question": "And tax?"}])
    )

    racers = [scenario.start("answer", "last", text) for text in ("up", "down", "sideways")]
    until(lambda: sum(racer.poll() is not None for racer in racers) >= 2, 120)
    others_refused.set()

    assert sorted(ending(racer)[0] for racer in racers) == [8, 9, 9]
    assert scenario.json("show", expect=None)["questions"][0]["question"] == "And tax?"


def test_questions_expire_after_72_hours(scenario):
    scenario.run(done("?", [WHICH]), expect=8)
    almost, past = ({"CODY_AGENT_TIME_SHIFT_SEC": str(h * 3600)} for h in (71.9, 72))

    assert len(scenario.json("questions", env=almost)["runs"]) == 1
    assert scenario.json("clean", "--older-than-days", "0", env=almost)["runs"] == []
    assert "expired" in scenario.cody("answer", "last", "up", env=past, expect=9).stderr
    assert scenario.json("show", expect=None)["status"] == "expired"
