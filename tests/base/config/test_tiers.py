import unicodedata

import pytest

from cody.base.config.tiers import tier_named, tiers_in_force
from cody.base.config.user import load_config
from cody.base.core.errors import CodyError
from tests.support import write_files

TABLE = """\
# 작업 등급

L3 이상은 신중하게 | 고른다.

| 이름 | 모델 | 비고 |
|---|---|---|
| L1 | haiku | 다른 표 |

```
| 등급 | 모델 | 노력도 |
| L1 | fable | max |
```

| 노력도 | 쓰임 | **등급** | 모델 |
|:--|---|---|--:|
| Low | 오타 \\| 주석 | **l1** (가벼움) | `Sonnet` |
| | | | |
| 매우 높음 | 설계 | L2, L3 | Opus 5.5 (기본) |
| max | 자문 | 상담 | opus |
"""


def config_with(user, table):
    write_files(user.home, {"등급 표.md": table})
    user.configure(more='[worker]\ntier_table = "~/등급 표.md"\n[tiers.l2]\nbudget_usd = "$7"')
    return load_config()


def terms(config):
    tiers = tiers_in_force(config).items()
    return {name: (tier.model, tier.effort, tier.budget // 10**9) for name, tier in tiers}


def test_the_default_tiers(user):
    assert terms(load_config()) == {
        "L1": ("claude-sonnet-5-6", "medium", 2),
        "L2": ("claude-sonnet-5-6", "high", 5),
        "L3": ("claude-opus-5-6", "high", 10),
        "L4": ("claude-opus-5-6", "xhigh", 20),
        "L5": ("claude-opus-5-6", "max", 30),
    }


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        unicodedata.normalize("NFD", TABLE),
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("노력도", "EFFORT").replace("등급", "Tier").replace("모델", "Model"),
    ],
    ids=["clean", "macos", "notepad", "english"],
)
def test_a_table_among_prose_and_other_tables_is_the_only_source(user, table):
    config = config_with(user, table)
    assert terms(config) == {
        "L1": ("claude-sonnet-5-6", "low", 2),
        "L2": ("claude-opus-5-5", "xhigh", 7),
        "L3": ("claude-opus-5-5", "xhigh", 10),
    }
    with pytest.raises(CodyError, match="no row for L4"):
        tier_named(config, "L4")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Only prose.", "has no table"),
        (TABLE + "| high | 또 | L1 | opus |", "gives tier L1 twice"),
        (TABLE.replace("Low", "low or high"), "is not one effort"),
        (TABLE.replace("Sonnet", "GPT"), "has no price"),
        (b"\xff" + TABLE.encode(), "Save it as UTF-8"),
    ],
    ids=["none", "twice", "effort", "model", "bytes"],
)
def test_an_unclear_table_names_the_cause(user, table, cause):
    with pytest.raises(CodyError, match=cause):
        tiers_in_force(config_with(user, table))
