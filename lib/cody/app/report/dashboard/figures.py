"""Where the money went: the sums behind the dashboard's charts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from itertools import pairwise
from typing import Any, NamedTuple

from cody.app.report.patch_costs import PatchCost, patch_costs
from cody.app.report.status import Overview
from cody.base.config.user import Config
from cody.base.config.work import Price
from cody.base.core.clock import DAY
from cody.base.core.cycles import instant, local
from cody.base.core.money import USD, from_dollars, to_cents
from cody.base.store.history import History
from cody.base.store.money_types import Anchor, Spending, Usage
from cody.base.store.runs import RunFilter, RunRecords, Total
from cody.money.credit.balance import Point, projection
from cody.money.credit.balance import balance as balance_now
from cody.money.credit.pricing import cost
from cody.runs.services import Services

SAMPLES = 150
DAYS = 31
SHARES = 6
PERIOD = 30 * DAY  # without a cycle's start
HORIZON = 7 * DAY  # without an expiry


@dataclass(frozen=True)
class Chart:
    start: float
    end: float
    highest: int

    @property
    def levels(self) -> range:
        """Round amounts for the grid, from 0 to the first that is at least `highest`."""
        quarter = max(self.highest, USD) / 4
        unit = 10 ** int(math.log10(quarter))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= quarter)
        return range(0, max(self.highest, USD) + step, step)

    @property
    def moments(self) -> list[float]:
        return [self.start + (self.end - self.start) * step / 4 for step in range(5)]

    @property
    def date_form(self) -> str:
        return "%Y-%m-%d" if self.end - self.start > 90 * DAY else "%m-%d"

    def x(self, at: float) -> float:
        return _percent((at - self.start) / (self.end - self.start))

    def y(self, amount: int) -> float:
        """From the top."""
        return _percent(1 - amount / self.levels[-1])

    def line(self, points: Iterable[Point]) -> str:
        return " ".join(f"{self.x(at)},{self.y(amount)}" for at, amount in points)


def _percent(share: float) -> float:
    return round(100 * min(1, max(0, share)), 2)


class Yield(NamedTuple):
    """Of the runs that have ended. Those that were not applied cost money too."""

    ended: int
    applied: int
    cost: int
    costs: list[PatchCost]  # by project, by tier and by rung


class Statement(NamedTuple):
    """From the period's first balance to its last, in whole cents that add up."""

    opening: int
    topped_up: int
    spent: int
    estimated: int  # the part of `spent`
    gaps: list[tuple[Anchor, int]]  # oldest first, each with what it added
    closing: int


def credit_figures(services: Services, overview: Overview) -> dict[str, Any]:
    """All that `credit.html` and `spending.html` show."""
    route, standing, now = overview.route, overview.standing, overview.now
    until = route.expires_at or now + HORIZON
    end, start = min(now, until), standing["starts_at"]
    is_whole_cycle = start is not None and start < end
    if start is None or not is_whole_cycle:
        start = end - PERIOD
    with services.ledger.history(or_local=True) as history:
        # An expired balance counts as 0, but the line should end at what was lost.
        left = balance_now(history, services.config.settings.credit, standing["starts_at"], now)
        past = balances(history, start, now, left)
        return {
            "overview": overview,
            "is_whole_cycle": is_whole_cycle,
            "chart": Chart(start, until, max(standing["floor"], *(amount for _, amount in past))),
            "past": [point for point in past if point[0] <= until],
            "ahead": [] if route.expired else projection(route, overview.rate, now, until),
            "statement": statement(services.runs, history, start, past[0][1], left),
            "days": by_day(history, start, end, overview.zone),
            "patches": run_yield(services.runs, start),
            **_spending(services.config, history, start),
        }


def _spending(config: Config, history: History, start: float) -> dict[str, Any]:
    spending = history.spending(start)
    labels = ("member", "project", "tier", "model")[not history.member :]
    return {
        "spent": sum(part.amount for part in spending),
        "shares": {name: shares(spending, name) for name in labels},
        "saved": cache_savings(spending, config.settings.prices),
        "cached_tokens": sum(part.usage.cache_read_tokens for part in spending),
        "input_tokens": sum(part.usage.context for part in spending),
    }


def statement(
    records: RunRecords, history: History, start: float, opening: int, closing: int
) -> Statement:
    """The spending takes up what rounding leaves over."""
    opening, closing = to_cents(opening), to_cents(closing)
    gaps = [
        (it, to_cents(it.amount) - to_cents(it.expected)) for it in history.anchors(start)[::-1]
    ]
    topped_up = to_cents(sum(amount for _, amount in history.topups(start)))
    spent = opening + topped_up + sum(gap for _, gap in gaps) - closing
    estimated = Total.of(records.totals(RunFilter(since=start)).values()).estimated
    return Statement(opening, topped_up, spent, estimated, gaps, closing)


def balances(history: History, start: float, end: float, balance: int) -> list[Point]:
    """The balance from `start` until it was `balance` at `end`, found by walking back."""
    jumps = history.topups(start)
    jumps += [(anchor.at, anchor.amount - anchor.expected) for anchor in history.anchors(start)]
    samples = [(start + (end - start) * step / SAMPLES, 0) for step in range(SAMPLES + 1)]
    points, charged_later = [(end, balance)], 0
    steps = sorted([*samples, *(each for each in jumps if each[0] <= end)], reverse=True)
    since_each = history.charged_since_each([at for at, _ in steps])
    for (at, jump), charged in zip(steps, since_each, strict=True):
        balance, charged_later = balance + charged - charged_later, charged
        points.append((at, balance))
        if jump:
            balance -= jump
            points.append((at, balance))
    return points[::-1]


def by_day(history: History, start: float, end: float, zone: tzinfo | None) -> dict[date, int]:
    """The last `DAYS` days at most, empty ones included."""
    last = local(end, zone).date()
    length = min(DAYS, (last - local(start, zone).date()).days + 1)
    days = [last - timedelta(days=back) for back in range(length - 1, -2, -1)]
    later = history.charged_since_each([max(start, instant(day, zone)) for day in days])
    return {day: first - rest for day, (first, rest) in zip(days, pairwise(later), strict=False)}


def shares(spending: list[Spending], field: str) -> list[tuple[str | None, int]]:
    """The largest first. Those past `SHARES` are summed under None."""
    sums: Counter[str] = Counter()
    for part in spending:
        sums[getattr(part, field)] += part.amount
    ranked = [(name, amount) for name, amount in sums.most_common() if amount]
    rest = sum(amount for _, amount in ranked[SHARES:])
    return [*ranked[:SHARES], *([(None, rest)] if rest else [])]


def cache_savings(spending: list[Spending], prices: Mapping[str, Price]) -> int:
    """What the same tokens would have cost uncached, less what they cost, at the base prices."""
    saved = 0
    for part in spending:
        if part.model in prices:
            price = prices[part.model].model_copy(update={"long_context_above": None})
            uncached = Usage(part.usage.context, part.usage.output_tokens)
            saved += cost(uncached, price) - cost(part.usage, price)
    return saved


def run_yield(records: RunRecords, start: float) -> Yield:
    costs = patch_costs(records, RunFilter(since=start))
    tiers = costs.by_tier
    cost = sum(from_dollars(it.cost_usd) for it in tiers)
    rows = [*costs.by_project, *costs.rows] if costs.rows else []
    return Yield(sum(it.tries for it in tiers), sum(it.applied for it in tiers), cost, rows)
