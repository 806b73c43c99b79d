"""From the proposed settings to a verdict, with the real tools of each language."""

import pytest

from cody.app.proposals.settings import proposed_settings
from cody.base.config.project import load_project, trust
from tests.gauntlet import shop
from tests.support import tree_bytes, write_files

TOOLS = {
    "python": ("mutmut", "jscpd"),
    "javascript": ("npm", "c8", "stryker", "jscpd"),
    "go": ("go", "jscpd"),
}


def start(user, language, mutants=True):
    shop.need(user, *TOOLS[language])
    repo = user.repo(shop.sample(language))
    toml = proposed_settings(repo).toml
    assert "\n# mutants" in toml
    if mutants and language != "go":
        toml = toml.replace("# mutants", "mutants")
    write_files(repo, {"cody.toml": toml})
    trust(load_project(repo, user.folders), user.folders)
    return repo


@pytest.mark.parametrize("language", TOOLS)
def test_complexity_24_fails_with_full_coverage_and_passes_once_split(user, language):
    repo = start(user, language, mutants=False)
    write_files(repo, shop.tangled(language))
    shown = user.cody("gauntlet", cwd=repo, expect=1).stdout
    assert "UpdateQuality  CC 24  Cov 100.0%  CRAP 24.0" in shown
    assert f"{shop.DIALECTS[language].source}:" in shown

    write_files(repo, shop.split(language))
    report = user.json("gauntlet", "--all", cwd=repo)
    assert report["ok"]
    assert "at most 8.0 (limit 8)" in report["gates"][1]["summary"]


@pytest.mark.parametrize("language", TOOLS)
def test_each_gate_catches_its_fault_and_the_project_is_untouched(user, language):
    repo = start(user, language)
    before = tree_bytes(repo)
    report = user.json("gauntlet", "--self-test", cwd=repo)
    assert [gate["summary"] for gate in report["gates"]] == [
        "caught a failing test",
        "caught a complex untested function",
        "this gate is off" if language == "go" else "caught a removed test",
        "caught a duplicate",
    ]
    assert tree_bytes(repo) == before
