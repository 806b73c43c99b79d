"""The guides show what the program prints. `--rewrite-guides` brings them up to date."""

import pytest

from cody.testing import sample
from tests.guides import shop
from tests.guides.transcripts import Terminal
from tests.support import ROOT, pinned_claude, posix_only


@pytest.fixture
def follow(user, serve, request):
    def follow(names, files=shop.FILES, language="en", variables=None):
        pinned_claude()
        api = serve(shop.model(lambda english, korean: korean if language == "ko" else english))
        user.configure(api.url, top=f'language = "{language}"')
        terminal = Terminal(user, user.repo(files, "shop"), variables or {})
        if "cody.toml" in files:
            user.cody("trust", "--yes", cwd=terminal.repo)
        for name in names:
            page = ROOT / "docs" / f"{name}{'.ko' if language == 'ko' else ''}.md"
            played = terminal.play(page.read_text("utf-8"))
            if request.config.getoption("--rewrite-guides"):
                page.write_bytes(played.encode())
            assert "\n$ cody " in played and played == page.read_text("utf-8")

    return follow


@posix_only
@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_first_patch(follow, language):
    follow(["getting-started"], sample.FILES, language)


@posix_only
@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_night_and_its_morning(follow, language):
    follow(["backlog", "morning"], shop.FILES | shop.POLICY, language)


@posix_only
def test_a_teams_ledger(follow, team):
    follow(["team"], variables={"$LEDGER_URL": team.postgres.url(team.database)})


@posix_only
def test_guarding_a_project(follow):
    follow(["project-policy"], shop.FILES | {"migrations/001.sql": "CREATE TABLE cart (id INT);\n"})
