"""The queue with the real `claude`."""

import json

import cody
from cody.base.core.files import is_held
from tests.app.notify.service import Service
from tests.backlog.workers import writer
from tests.points import fault
from tests.runs.scenario import TESTS, billed, text_of
from tests.support import done, until, write_files

LIST = """\
- [ ] Write base
  cody: name=base
- [ ] Write child
  cody: after=base
- [ ] Write unsure
"""


def test_a_batch_survives_its_runner_and_lands_in_one_step(scenario):
    scenario.script(*[writer()] * 8)
    base, child, unsure = scenario.json("queue", "add", input=LIST)["run_ids"]
    assert "3 tasks" in scenario.cody("status").stdout

    with fault(scenario.user, "queue.started"):
        scenario.cody("queue", "run", expect=None)
    shown = scenario.cody("queue", "run", "--total", "10").stdout

    assert "3 tasks for $0.0032: 2 to read, 1 waiting" in shown
    assert f"cody land {base} {child}" in shown
    digest = scenario.json("queue", "digest")
    assert [run["builds_on"] for run in digest["runs"]] == [[], [base], []]
    assert (digest["stopped_because"], scenario.spent()) == ("empty", billed(scenario.api))
    assert f"cody answer {unsure}" in scenario.cody("queue", "digest").stdout
    assert not (scenario.repo / "base.txt").exists()
    scenario.cody(*digest["land"].split()[1:])
    assert (scenario.repo / "child.txt").read_text() == "child"


def test_a_watching_runner_takes_new_tasks_tells_once_and_stops_when_asked(scenario):
    with Service() as service, cody.Client(scenario.repo) as client:
        scenario.configure(f'[notify]\nurls = ["json://{service.address}"]\nrun_ended = true')
        scenario.script(*[writer()] * 2)
        try:
            assert "has begun" in scenario.cody("queue", "run", "--watch", "--detach").stdout
            assert client.queue_run().stopped_because == "busy"
            (run_id,) = client.queue_add("Write late").run_ids
            until(lambda: service.posts)
        finally:
            assert scenario.json("queue", "stop")["runner"]
        until(lambda: not is_held(scenario.user.folders.queue_lock))
    (notice,) = service.posts
    assert "1 task for" in notice["title"] and f"cody land {run_id}" in notice["message"]


def test_a_task_added_after_another_builds_on_it_and_one_notice_tells_of_both(scenario):
    def add(*words, **options):
        return scenario.json("queue", "add", *words, **options)

    (base,), (dropped,) = (add(f"Write {name}")["run_ids"] for name in ("base", "dropped"))
    scenario.cody("discard", dropped)
    elsewhere = scenario.user.repo({}, "another")
    for parent, folder in ((dropped, scenario.repo), (base, elsewhere)):
        assert add("Write child", "--after", parent, cwd=folder, expect=2)["code"] == "bad_parent"
    (child,) = add("Write child", "--after", base[:6])["run_ids"]

    with Service() as service:
        scenario.configure(f'[notify]\nurls = ["json://{service.address}"]')
        scenario.script(*[writer()] * 6)
        assert scenario.json("queue", "run")["started"] == [base, child]
        (notice,) = until(lambda: service.posts)

    assert scenario.json("show", child)["builds_on"] == [base]
    assert "2 tasks for" in notice["title"] and f"cody land {base} {child}" in notice["message"]


def test_a_closed_route_starts_nothing_and_exits_3(scenario):
    scenario.cody("queue", "add", "Write nothing")
    scenario.cody("off")
    ran = scenario.json("queue", "run", expect=3)
    assert (ran["started"], ran["stopped_because"]) == ([], "route_closed")
    assert "cody on" in scenario.cody("queue", "run", "--detach", expect=3).stdout


def test_a_plan_is_a_file_to_edit_and_is_queued_only_on_request(scenario):
    scenario.script(done(f"```markdown\n{LIST}```"), done(LIST.replace("name=base", "name=other")))

    shown = scenario.cody("plan", "write three files").stdout

    assert '"Edit"' not in json.dumps(
        [tool["name"] for tool in scenario.api.requests[0].body["tools"]]
    )
    assert "write three files" in text_of(scenario.api.requests[0])
    assert "3 tasks, with budgets of $15 in all" in shown
    assert not scenario.json("queue", "list")["tasks"]
    (file,) = scenario.user.state.glob("plans/*.md")
    assert len(scenario.json("queue", "add", "--file", file)["run_ids"]) == 3
    assert "edit it" in scenario.json("plan", "again", "--add", expect=2)["error"]


def test_suggested_chores_are_queued_once_as_spare(scenario):
    write_files(scenario.repo, {"cody.toml": f'test = "{TESTS}"'})
    scenario.cody("trust", "--yes")
    assert "Queued 1 task" in scenario.cody("queue", "suggest", "--add").stdout
    with cody.Client(scenario.repo) as client:
        assert client.queue_suggest(add=True).run_ids == []
        assert [task.when for task in client.queue_list().tasks] == ["spare"]
    assert not scenario.api.requests


def test_a_total_by_the_day_counts_the_days_earlier_runners(scenario, serve):
    scenario.user.configure(serve(writer(output_tokens=30_000)).url)
    for name in ("one", "two"):
        scenario.cody("queue", "add", f"Write {name}", "--budget", "1", "--no-review")
    daily = ("queue", "run", "--total", "1.2", "--per-day")
    assert len(scenario.json(*daily)["started"]) == 1
    assert scenario.json(*daily)["stopped_because"] == "total"
    assert len(scenario.json(*daily, env={"CODY_AGENT_TIME_SHIFT_SEC": "86400"})["started"]) == 1
