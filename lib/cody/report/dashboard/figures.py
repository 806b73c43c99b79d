"""Where the money went: the sums behind the dashboard's charts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta, tzinfo
from itertools import pairwise
from typing import Any, NamedTuple

from cody.config.work import Price
from cody.core.clock import DAY
from cody.core.cycles import instant, local
from cody.core.money import from_dollars, to_cents
from cody.credit.balance import balance as balance_now
from cody.credit.outlook import Point, projection
from cody.credit.pricing import cost
from cody.report.dashboard.chart import Chart
from cody.report.patch_costs import PatchCost, patch_costs
from cody.report.status import Overview
from cody.services import Services
from cody.store.history import History
from cody.store.money_types import Anchor, Spending, Usage
from cody.store.runs import Selection, Total

SAMPLES = 150
DAYS = 31
SHARES = 6
PERIOD = 30 * DAY  # without a cycle's start
HORIZON = 7 * DAY  # without an expiry


class Yield(NamedTuple):
    """Of the runs that have ended. Those that were not applied cost money too."""

    ended: int
    applied: int
    cost: int
    costs: list[PatchCost]  # by tier and by rung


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
            "statement": statement(services, history, start, past[0][1], left),
            "days": by_day(history, start, end, overview.zone),
            "patches": run_yield(services, start),
            **_spending(services, history, start),
        }


def _spending(services: Services, history: History, start: float) -> dict[str, Any]:
    spending = history.spending(start)
    labels = ("member", "project", "tier", "model")[not history.member :]
    return {
        "spent": sum(part.amount for part in spending),
        "shares": {name: shares(spending, name) for name in labels},
        "saved": cache_savings(spending, services.config.settings.prices),
        "cached_tokens": sum(part.usage.cache_read_tokens for part in spending),
        "input_tokens": sum(part.usage.context for part in spending),
    }


def statement(
    services: Services, history: History, start: float, opening: int, closing: int
) -> Statement:
    """The spending takes up what rounding leaves over."""
    opening, closing = to_cents(opening), to_cents(closing)
    gaps = [
        (it, to_cents(it.amount) - to_cents(it.expected)) for it in history.anchors(start)[::-1]
    ]
    topped_up = to_cents(sum(amount for _, amount in history.topups(start)))
    spent = opening + topped_up + sum(gap for _, gap in gaps) - closing
    estimated = Total.of(services.runs.totals(Selection(since=start)).values()).estimated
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


def run_yield(services: Services, start: float) -> Yield:
    costs = patch_costs(services.runs, Selection(since=start))
    tiers = costs.by_tier
    cost = sum(from_dollars(it.cost_usd) for it in tiers)
    return Yield(sum(it.tries for it in tiers), sum(it.applied for it in tiers), cost, costs.rows)
