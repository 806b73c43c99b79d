"""`cody.Client`: the one service under the command line, the hooks, the page and programs."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cody.app.client.base import Connection


class _Method:
    """A function of a module that is imported at its first use, to keep start-up short."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name

    def __get__(self, client: object, owner: type) -> Any:
        function = getattr(import_module(f"{__package__}.{self._module}"), self._name)
        return function.__get__(client, owner)


class _Module:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, function: str) -> _Method:
        return _Method(self._name, function)


if TYPE_CHECKING:
    from cody.app.client import (
        credit,
        ledger,
        patches,
        pulls,
        queue,
        records,
        reviewing,
        teaching,
        work,
    )
else:
    credit, ledger, patches = map(_Module, ("credit", "ledger", "patches"))
    pulls, queue, records = map(_Module, ("pulls", "queue", "records"))
    reviewing, teaching, work = map(_Module, ("reviewing", "teaching", "work"))


class Client(Connection):
    """Runs, patches and the credit. It never prints, and its errors are `cody.CodyError`.

    A `run_id` may be a unique start of an id, or "last" for the newest run of the project at `cwd`.
    Amounts are dollars. Threads may share one client.
    """

    # Starting, following and ending work
    run = work.run
    answer = work.answer
    revise = work.revise
    review = work.review
    ask = work.ask
    ask_result = work.ask_result
    wait = work.wait
    cancel = work.cancel
    steer = work.steer

    # Reading runs
    show = records.show
    runs = records.runs
    questions = records.questions
    log = records.log
    events = records.events
    clean = records.clean

    # Finished patches
    land = patches.land
    diff = patches.diff
    check = patches.check
    apply = patches.apply
    undo = patches.undo
    rebase = patches.rebase
    discard = patches.discard
    prepare = patches.prepare
    accept_test_changes = patches.accept_test_changes
    note_read = patches.note_read

    # Pull requests
    pr = pulls.pr
    pr_feedback = pulls.pr_feedback
    follow_pulls = pulls.follow_pulls

    # Lessons
    lessons = teaching.lessons
    add_lesson = teaching.add_lesson
    remove_lesson = teaching.remove_lesson

    # The queue
    queue_add = queue.queue_add
    queue_run = queue.queue_run
    queue_list = queue.queue_list
    queue_move = queue.queue_move
    queue_edit = queue.queue_edit
    queue_stop = queue.queue_stop
    queue_digest = queue.queue_digest
    queue_schedule = queue.queue_schedule
    queue_suggest = queue.queue_suggest
    plan = queue.plan

    # For a front end that shows runs live
    zone = reviewing.zone
    version = reviewing.version
    board = reviewing.board
    credit_figures = reviewing.credit_figures
    run_page = reviewing.run_page
    file_diffs = reviewing.file_diffs
    file_diff = reviewing.file_diff
    as_seen = reviewing.as_seen
    adding_lessons = teaching.adding_lessons

    # The credit and the config
    status = credit.status
    balance = credit.balance
    anchor = credit.anchor
    sync = credit.sync
    topup = credit.topup
    estimated_runs = credit.estimated_runs
    recover = credit.recover
    configure = credit.configure
    config = credit.config
    off = credit.off
    on = credit.on
    unblock = credit.unblock
    dashboard = credit.dashboard

    # The ledger's rows, and sharing it
    verify = ledger.verify
    export = ledger.export
    connect = ledger.connect
    disconnect = ledger.disconnect
    members = ledger.members
    allow = ledger.allow
    silent_holds = ledger.silent_holds
    release = ledger.release
