"""Real runs on a shared ledger. `python -m benchmarks.outages` tries every step."""

import sys

import pytest

from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from cody.environment.sandbox import chosen_backend
from cody.testing import sample
from tests.money.credit.postgres import PASSWORD
from tests.points import fault
from tests.runs.outages import assert_equals_the_bill, run_through_an_outage
from tests.runs.scenario import MEND, text_of
from tests.support import KEY, bash, done, require_sandbox, tree_bytes, write_files


def test_a_run_outlives_the_server_and_only_amounts_and_labels_reach_it(scenario, team):
    machine, other = team.machine("runner", user=scenario.user), team.machine("other")
    run_through_an_outage(scenario, machine, team.postgres, "charge", delivered=True, killed=True)
    assert_equals_the_bill(scenario, other)
    sent = machine.wire.sent.decode(errors="replace")
    assert scenario.repo.name in sent
    for private in (sample.TASK[:20], "cart.py", str(scenario.user.folder), KEY):
        assert private not in sent
    with fault(scenario.user, "shared.hold_written"):
        scenario.cody("run", "A task", expect=None)
    scenario.cody("runs")
    assert_equals_the_bill(scenario, other)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the environment of other processes")
def test_a_ci_jobs_secrets_reach_the_supervisor_by_a_pipe_and_no_other_child(scenario, team):
    require_sandbox()
    owner, user = team.machine("owner"), scenario.user
    scenario.configure('[worker]\npass_env = ["CODY_LEDGER_URL", "ANTHROPIC_CREDIT_API_KEY"]')
    (user.state / "secrets.env").unlink()
    user.env |= {"ANTHROPIC_CREDIT_API_KEY": KEY, "CODY_LEDGER_URL": owner.url}
    seen = []

    def look_around(body):
        seen.extend(str(process.environ()) for process in scenario.leftovers())
        return bash("env")

    started = scenario.run(look_around, MEND, done(), flags=["--detach"], expect=None)
    scenario.await_script()
    assert scenario.json("wait", started["run_id"])["status"] == "ready"
    assert scenario.api.requests[0].headers["x-api-key"] == KEY
    assert len(seen) >= 2
    everything = str([seen, tree_bytes(user.state), text_of(scenario.api.requests[-1])])
    assert KEY not in everything and PASSWORD not in everything
    assert_equals_the_bill(scenario, owner)


@pytest.mark.parametrize("name", ["ANTHROPIC_CREDIT_API_KEY", "CODY_LEDGER_URL"])
def test_a_secret_from_the_environment_requires_a_sandbox(user, monkeypatch, name):
    user.configure(more='[worker]\nsandbox = "off"')
    write_files(user.state, {"secrets.env": f"{name}=in-the-file"})
    monkeypatch.setenv(name, "from-the-environment")
    assert not chosen_backend(load_config())
    write_files(user.state, {"secrets.env": ""})
    with pytest.raises(CodyError, match=f"{name} came from the environment"):
        chosen_backend(load_config())
