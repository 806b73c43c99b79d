"""The balance chart's geometry, in percent, so that it stretches to any screen."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from cody.core.clock import DAY
from cody.core.money import USD
from cody.credit.outlook import Point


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
