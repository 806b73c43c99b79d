from unittest import mock

from cody.base.config.user import load_config
from cody.base.store.records import Run
from cody.confine import tree
from cody.runs.recovery import recover
from cody.runs.services import Services


def test_a_run_that_cannot_be_settled_is_named_and_stops_no_other(user):
    def end_tree(run_id):
        if run_id == "bad":
            raise ValueError("unforeseen")

    user.configure()
    with Services(load_config(user.folders)) as services:
        for run_id in ("bad", "good"):
            services.runs.save(Run.from_fields(id=run_id, status="running"))
        with mock.patch.object(tree, "end_tree", end_tree):
            (news,) = recover(services)
        assert "bad could not be settled" in news and services.runs.find("good").status == "orphan"
        assert not recover(services) and services.runs.find("bad").status == "orphan"
