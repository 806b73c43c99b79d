from tests.runs.scenario import MEND, billed
from tests.support import done, write_files


def details(report, status):
    return {each["name"]: each["detail"] for each in report["checks"] if each["status"] == status}


def test_each_thing_that_is_missing_gets_its_fix(user):
    write_files(
        user.state, {"config.toml": '[worker]\nrule_files = "gone.md"\ntier_table = "t.md"'}
    )

    report = user.json("doctor", env={"PATH": "/nowhere"}, expect=1)

    failed = details(report, "fail")
    assert failed.keys() >= {"git", "claude", "key", "credit", "tiers", "rules", "worker"}
    assert "npm install" in failed["claude"] and "cody setup" in failed["credit"]
    assert "bubblewrap" in details(report, "warn")["sandbox"]


def test_a_broken_config_is_the_one_finding(user):
    write_files(user.state, {"config.toml": "langauge = 'ko'"})
    (line,) = user.cody("doctor", expect=1).stdout.splitlines()
    assert "nearest valid one is language" in line


def test_live_asks_first_and_spends_under_five_cents(scenario):
    (scenario.user.state / "secrets.env").chmod(0o644)
    assert "--yes" in scenario.cody("doctor", "--live", expect=2).stderr
    assert not scenario.api.requests
    scenario.script(MEND, done())

    report = scenario.json("doctor", "--live", "--yes")

    assert details(report, "ok").keys() >= {"worker", "live"}
    assert "chmod 600" in details(report, "warn")["key"]
    assert 0 < scenario.spent() == billed(scenario.api)
    assert scenario.json("show")["budget_usd"] == 0.04
