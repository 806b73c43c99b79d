from zoneinfo import ZoneInfo

import pytest

from cody.app.report.times import parse_period
from cody.base.core.errors import CodyError
from tests.money.credit.account import MONTHLY, seoul


@pytest.fixture
def history(account):
    account.open(MONTHLY)
    account.go_to("2026-10-18 23:59")
    account.spend(1, project="Shop", title="Fix the cart")
    account.go_to("2026-10-19 00:00")
    account.spend(2, project="가게", status="failed", title="첫 줄\n둘째 줄")
    account.go_to("2026-10-20 09:00")
    account.spend(0.04, project="shop", caller="digest", kind="ask", tier=None, status="no_changes")
    return account


@pytest.mark.parametrize(
    ("filters", "listed", "total"),
    [
        ("--project SHOP", "31", 1.04),
        ("--caller digest", "3", 0.04),
        ("--status Failed --status applied", "21", 3),
        ("--since 2026-10-19 --until yesterday", "2", 2),
        ("--limit 1", "3", 3.04),
        ("--project %", "", 0),
    ],
)
def test_filters_select_and_total(history, filters, listed, total):
    found = history.json("runs", *filters.split())
    assert "".join(run["run_id"][-1] for run in found["runs"]) == listed
    assert found["total_usd"] == total


def test_the_table_lines_up_under_korean(history):
    assert history.cody("runs", "--until", "2026-10-19").stdout.splitlines() == [
        "id        started           status   tier   cost  project  task",
        "00000002  2026-10-19 00:00  failed   L2    $2.00  가게     첫 줄 둘째 줄",
        "00000001  2026-10-18 23:59  applied  L2    $1.00  Shop     Fix the cart",
        "2 runs, $3.00 in all",
        "",
        "tier or rung  applied  cost of an applied patch",
        "L2              1 / 2  $3.00",
    ]


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("36h", "2026-10-19"),
        (" Today", "2026-10-20"),
        ("2026. 10. 5.", "2026-10-05"),
        ("2026-10-05 14:30", "2026-10-05 14:30"),
        ("2026-10-05T00:00Z", "2026-10-05 09:00"),
    ],
)
def test_times_as_people_type_them(typed, start):
    assert parse_period(typed, seoul("2026-10-20 12:00"), ZoneInfo("Asia/Seoul"))[0] == seoul(start)


@pytest.mark.parametrize("typed", ["01/02/2026", "2026-02-30", "9999-12-31", "soon"])
def test_a_doubtful_time_is_refused(typed):
    with pytest.raises(CodyError, match="Write one like"):
        parse_period(typed, 0, None)
