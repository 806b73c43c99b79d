import re

import pytest

from cody.cli import overview
from cody.cli.main import cody
from tests import reference
from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run `python -m tests.reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]


def test_the_overview_has_each_verb_once():
    listed = [*overview.DAILY, *" ".join(overview.GROUPS.values()).split()]
    assert sorted(listed) == cody.list_commands(None)


def test_the_table_of_what_needs_the_users_word_is_current():
    assert reference.SESSION.read_text("utf-8") == reference.session_page()
