"""Each tier's model and effort: from the config, or from a table in the user's own Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from cody.base.config.base import CONFIG_LIMIT
from cody.base.config.user import Config
from cody.base.config.work import EFFORTS, Effort, Tier
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text
from cody.base.core.text import folded
from cody.base.messages import msg

_HEADERS = ("tier|level|등급|티어", "model|모델", "effort|노력")
_TIER = re.compile(r"(?<![a-z\d])l[1-5](?!\d)")
_EFFORT_WORDS: dict[str, Effort] = {
    **{str(effort): effort for effort in EFFORTS},
    "낮음": "low",
    "보통": "medium",
    "중간": "medium",
    "높음": "high",
    "매우 높음": "xhigh",
    "최대": "max",
}
_NOT_SHOWN = re.compile(r"^\s*(```|~~~).*?^\s*\1|<!--.*?-->", re.MULTILINE | re.DOTALL)


def tiers_in_force(config: Config) -> dict[str, Tier]:
    """A tier table is the only source of models and efforts. Budgets stay in the config."""
    configured = {str(name): tier for name, tier in config.settings.tiers.items()}
    if not config.settings.worker.tier_table:
        return configured
    path = config.path(config.settings.worker.tier_table)
    tiers: dict[str, Tier] = {}
    for name, model, effort in _rows(path):
        try:
            chosen = {"model": _model(config, model), "effort": _effort(effort)}
        except CodyError as error:
            raise CodyError(msg("config.in_tier", path=path, name=name, error=error)) from None
        tier = configured[name].model_copy(update=chosen)
        if tiers.setdefault(name, tier) != tier:
            raise CodyError(msg("config.tier_twice", path=path, name=name))
    if not tiers:
        raise CodyError(msg("config.no_tier_table", path=path, korean="등급, 모델, 노력도"))
    return tiers


def tier_named(config: Config, name: str) -> Tier:
    tiers = tiers_in_force(config)
    if name not in tiers:
        raise CodyError(
            msg(
                "config.no_tier_row",
                path=config.settings.worker.tier_table,
                name=name,
                tiers=", ".join(tiers),
            )
        )
    return tiers[name]


def _rows(path: Path) -> Iterator[tuple[str, str, str]]:
    columns: list[int] = []
    for line in _NOT_SHOWN.sub("", read_text(path, CONFIG_LIMIT)).split("\n"):
        cells = _cells(line)
        if len(cells) < len(_HEADERS):
            continue
        if not _TIER.search(" ".join(cells)):
            if re.search(r"\w", line):  # a header; the rule under it and empty rows have no words
                columns = _columns(cells) or (columns if _continues(cells, columns) else [])
        elif columns:
            tier, model, effort = (cells[at] if at < len(cells) else "" for at in columns)
            for name in _TIER.findall(tier):
                yield name.upper(), model, effort


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    return [folded(re.sub(r"[*`]|\b_+|_+\b", "", cell)) for cell in cells]


def _columns(cells: list[str]) -> list[int]:
    found = [[at for at, cell in enumerate(cells) if re.search(word, cell)] for word in _HEADERS]
    return [min(ats, key=lambda at: len(cells[at])) for ats in found] if all(found) else []


def _continues(cells: list[str], columns: list[int]) -> bool:
    """A row of the same table that is about something else, such as a consultation."""
    return bool(columns) and columns[2] < len(cells) and bool(_efforts(cells[columns[2]]))


def _model(config: Config, cell: str) -> str:
    """As people write it: `claude-opus-5-6`, `Opus`, `Opus 5.6` or `opus (the default)`."""
    written = re.sub(r"[\s.]+", "-", re.sub(r"\(.*", "", cell).strip())
    bare = written.removeprefix("claude-")
    for model, price in config.settings.prices.items():
        if bare in (name.removeprefix("claude-") for name in (model, *price.aliases)):
            return model
    return config.priced_model(cell)


def _efforts(cell: str) -> list[Effort]:
    words = re.findall(r"매우 높음|\w+", re.sub(r"\(.*|(?<=x)[- ](?=high)", "", cell))
    return [_EFFORT_WORDS[word] for word in words if word in _EFFORT_WORDS]


def _effort(cell: str) -> Effort:
    if len(efforts := _efforts(cell)) != 1:
        raise CodyError(msg("config.bad_effort", cell=cell, efforts=", ".join(EFFORTS)))
    return efforts[0]
