import pytest

from cody import Client, CodyError
from tests.runs.scripted import APPROVES, MENDS


def test_later_workers_and_reviewers_are_told(desk):
    desk.client.add_lesson("금액은 정수로\n다루세요.")
    desk.client.discard(desk.run(MENDS).run_id, lesson="Never round twice.")
    desk.run(MENDS, APPROVES, review=True)
    for brief in desk.worker.briefs[-2:]:
        assert "금액은 정수로 다루세요." in brief.system
        assert "Never round twice." in brief.system


def test_the_file_is_the_users_to_edit(project):
    shop = project({"a": "1\n"})
    shop.cody("lessons", "add", "First")
    with open(shop.client.lessons().file, "wb") as file:
        file.write("\ufeff# Ours\r\n\r\n* One\r\n2. 둘\r\nThree".encode())
    shop.cody("lessons", "add", "ONE")
    shop.cody("lessons", "remove", "1")
    assert shop.client.lessons().lessons == ["둘", "Three"]
    assert "cody lessons" in shop.cody("lessons", "remove", "7", expect=2).stderr


def test_they_are_bounded_and_a_refused_one_costs_no_patch(project):
    shop = project({"a": "1\n"})
    for number in range(8):
        shop.client.add_lesson(str(number) * 1_000)
    name = shop.finish({"a": "2\n"})
    with pytest.raises(CodyError, match="Remove one"):
        shop.client.discard(name, lesson="One more")
    assert shop.status(name) == ["ready"]


def test_lessons_and_queued_tasks_follow_a_moved_project(desk):
    desk.run(MENDS)
    desk.client.add_lesson("Round down.")
    (queued,) = desk.client.queue_add("More").run_ids
    moved = desk.repo.rename(desk.repo.with_name("elsewhere"))
    with Client(moved, folders=desk.user.folders) as client:
        assert client.show(queued).root == str(moved)
        assert client.lessons().lessons == ["Round down."]
