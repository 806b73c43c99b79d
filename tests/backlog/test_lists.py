import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cody
from cody.backlog.lists import MOST_TASKS, read_items
from cody.base.core.errors import CodyError
from tests.support import KEY

CHECKLIST = """\
# 할 일

Some words first.

- [ ] Mend the parser
  It drops the last line.

  ```python
  - [ ] not a task
  ```
  - [ ] a step of it
- [x] Done already
  with details
  * [ ] 로그 정리
1. [ ] Numbered
+ [] No space
- [X] Done too
- [a link](https://example.invalid)
- [ ]
<!--
- [ ] commented out
-->
```
- [ ] in a code block
```
"""
PLAN = (
    "- [ ] Docs\n  cody: after = a, B\n- [ ] A\n  cody: name=a tier=l1\n- [ ] B\n  cody: name=b\n"
)


def test_a_checklist_gives_its_open_items_with_their_indented_text():
    assert [item.text for item in read_items(CHECKLIST)] == [
        "Mend the parser\nIt drops the last line.\n\n```python\n- [ ] not a task\n```\n"
        "- [ ] a step of it",
        *("로그 정리", "Numbered", "No space"),
    ]


def test_issues_and_plain_text():
    issues = [
        {"number": 7, "title": "Crash", "body": "On\r\nstart"},
        {"number": 8, "title": "느림"},
    ]
    issues.append({"number": 9, "title": "Closed", "state": "CLOSED"})
    assert [it.text for it in read_items(json.dumps(issues))] == [
        "#7 Crash\n\nOn\nstart",
        "#8 느림",
    ]
    assert [it.text for it in read_items("[bug] Fix it\n- so")] == ["[bug] Fix it\n- so"]
    assert read_items("[]") == read_items("- [x] done") == []


@given(
    st.lists(
        st.sampled_from([*'[]{}":,\n\t ', "- [ ] ", "```", "<!--", "cody: ", "a=", "name=a", "한"])
    )
)
def test_any_text_gives_tasks_or_one_clear_line(pieces):
    try:
        assert all(item.key is not None for item in read_items("".join(pieces)))
    except CodyError as error:
        assert error.code == "bad_list" and "\n" not in str(error)


@pytest.fixture
def client(scenario):
    with cody.Client(scenario.repo) as opened:
        yield opened


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ('[{"title": "no number"}]', {}, "0.number"),
        ('[{"number": 1,', {}, "gh issue list"),
        (PLAN.replace("name=b", "name=b after=c\n- [ ] C\n  cody: name=c after=b"), {}, "cycle"),
        (PLAN.replace("name=b", "name=c"), {}, "after=b"),
        (PLAN.replace("name=b", "name=a"), {}, "Two tasks"),
        (PLAN.replace("name=b", "nmae=b"), {}, "nmae="),
        (PLAN.replace("l1", "l4"), {}, "needs a test command"),
        ("- [ ] x\n" * (MOST_TASKS + 1), {}, "limit is 1,000"),
        (PLAN, {"after": ["nothing"]}, "no run"),
        (PLAN, {"emergency": True}, "no emergency"),
    ],
    ids=lambda value: value[-12:] if isinstance(value, str) else "",
)
def test_a_wrong_list_adds_nothing(client, text, options, cause):
    with pytest.raises(CodyError, match=cause):
        client.queue_add(text, is_list=True, **options)
    assert client.runs().count == 0


def test_a_list_is_added_once_with_its_order_and_can_be_rearranged(client, scenario):
    docs, a, b = client.queue_add(PLAN, is_list=True).run_ids
    tasks = {task.run_id: task for task in client.queue_list().tasks}
    assert (tasks[docs].after, tasks[a].budget_usd, tasks[b].budget_usd) == ([a, b], 2, 5)

    saved = scenario.repo / "할 일.md"
    saved.write_text(f"{PLAN}- [ ] Use {KEY}\n", "utf-8-sig", newline="\r\n")
    again = scenario.json("queue", "add", "--file", saved, "--priority", "2")
    ((new,), already) = again["run_ids"], again["already_added"]
    assert already == 3 and KEY not in client._services.queue.task(new)

    def order(listed):
        return [task.run_id for task in listed.tasks]

    assert order(client.queue_move(b, before=new)) == [b, new, docs, a]
    assert order(client.queue_move(b)) == [new, docs, a, b]
    assert (client.cancel(a).status, client.discard(b).status) == ("stopped", "discarded")
    assert "held back" in scenario.cody("queue", "list").stdout
    with pytest.raises(CodyError, match="not queued"):
        client.queue_move(a)
    assert scenario.spent() == 0


def test_plan_credit_cannot_be_queued_from_a_host_that_it_does_not_cover(client, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "claude-vscode")
    for call in (client.queue_add, client.plan, lambda _: client.queue_schedule(install=True)):
        with pytest.raises(CodyError, match="does not cover") as refusal:
            call("a task")
        assert refusal.value.exit_code == 3
