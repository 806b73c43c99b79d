"""What an applied patch has cost the user, by project, by tier and by rung of the ladder."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from cody.app.report.views import View
from cody.base.core.money import dollars, fine_usd, from_dollars
from cody.base.store.runs import RunFilter, RunRecords


@dataclass(frozen=True)
class PatchCost(View):
    """The tries that were not applied cost money too, so they count in `per_patch_usd`."""

    name: str  # a tier, a project with a tier, or a rung's model and effort
    tries: int
    applied: int
    cost_usd: float
    per_patch_usd: float | None

    @property
    def per_patch(self) -> str:
        return "-" if self.per_patch_usd is None else fine_usd(from_dollars(self.per_patch_usd))


@dataclass(frozen=True)
class PatchCosts(View):
    by_tier: list[PatchCost]
    by_rung: list[PatchCost]
    by_project: list[PatchCost]  # and tier

    @property
    def rows(self) -> list[PatchCost]:
        """What to show: nothing until a patch has been applied."""
        both = [*self.by_tier, *self.by_rung]
        return both if any(row.applied for row in both) else []


def patch_costs(records: RunRecords, selection: RunFilter) -> PatchCosts:
    """Of the runs that were to make a patch and have ended."""
    tiers: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    rungs: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    projects: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    for outcome in records.outcomes(selection):
        projects[f"{outcome.project} {outcome.tier}"].append((outcome.cost, outcome.applied))
        tiers[outcome.tier].append((outcome.cost, outcome.applied))
        attempts = records.find(outcome.run_id).attempts if outcome.escalates else []
        for it in attempts:
            rungs[f"{it.model} {it.effort}"].append(
                (it.cost, outcome.applied and it is attempts[-1])
            )
    return PatchCosts(
        by_tier=[_summed(name, tiers[name]) for name in sorted(tiers)],
        by_rung=[_summed(name, tries) for name, tries in rungs.items()],
        by_project=[_summed(name, projects[name]) for name in sorted(projects)],
    )


def _summed(name: str, tries: list[tuple[int, bool]]) -> PatchCost:
    cost, applied = map(sum, zip(*tries, strict=True))
    return PatchCost(
        name, len(tries), applied, dollars(cost), dollars(cost // applied) if applied else None
    )
