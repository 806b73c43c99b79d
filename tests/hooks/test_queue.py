import filelock

from cody.base.store.queue import Entry
from cody.base.store.records import Run
from cody.hooks.consent import is_covered, loosening
from tests.hooks.test_wake import wake


def test_the_slash_command_adds_lists_and_starts(host):
    host.configure()
    note = host.slash("cody-queue", "--when spare run $(the) linter")["additionalContext"]
    assert "\ncody queue add --when spare --file " in note and "$(the)" not in note
    assert "The queue is empty" in host.slash("cody-queue")["stopReason"]
    note = host.slash("cody-queue", "run --total 5")["additionalContext"]
    assert note.endswith("\ncody queue run --total 5 --detach")


def test_the_model_needs_the_users_word_for_a_runner_and_a_schedule():
    lines = ["queue run", "queue schedule --install", "queue schedule", "queue add x", "run x"]
    assert [loosening(it.split()) for it in lines] == ["queue", "schedule", None, None, None]
    typed = ["queue", "run", "--total", "5", "--detach"]
    assert is_covered(typed, typed) and not is_covered(["queue", "run", "--detach"], typed)


def test_a_batch_wakes_its_session_once_and_is_counted_in_the_status_line(host):
    host.configure()
    queue, runs = host.services.queue, host.services.runs
    batch, started = queue.open_batch(host.id), {"command": "cody queue run --detach"}
    for name in ("one", "two", "later"):
        runs.save(Run.from_fields(id=name, status="queued"))
        queue.add(Entry(name, 0, False, 1, "/", None, []), name, "{}")
    for name in ("one", "two"):
        queue.set_batch(name, batch)
        done = {"patch": __file__, "files": [{"path": "a", "kind": "added"}], "finished": True}
        runs.save(Run.from_fields(id=name, status="ready", **done))
    queue.close_batch(batch, "total")

    with filelock.FileLock(host.user.folders.queue_lock):
        code, news = wake(host, tool_input=started)
        assert (code, "2 ready" in news, "cody land one two" in news) == (2, True, True)
        assert wake(host, tool_input=started) == (0, "")
    line = host.start("status_line", host.payload("statusline")).stdout.decode()
    assert "1 queued" in line and "2 to review" in line
