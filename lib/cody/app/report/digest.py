"""What one batch of the queue did."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cody.app.report.proof import BEST_FIRST
from cody.app.report.result import question_lines
from cody.app.report.run_view import RunView, view_of
from cody.app.report.views import Row, View
from cody.base.core.money import dollars, fine_usd, from_dollars
from cody.base.core.text import one_line
from cody.base.messages import joined, msg
from cody.base.store.queue import Batch
from cody.base.store.records import Run
from cody.proof.verdict import verdict_of
from cody.runs import state
from cody.runs.services import Services

RUNS_SHOWN = 30
IDS_ON_A_LINE = 40


@dataclass(frozen=True)
class Digest(View):
    batch: int
    runs: list[RunView]
    outcomes: dict[str, int]  # how many runs have each status, as people are shown it
    verdicts: dict[str, int]
    spent_usd: float
    queued: int
    stopped_because: str | None  # None while the batch goes on
    land: str | None  # the command that lands its good patches

    @property
    def headline(self) -> str:
        labels = [run_row(run).label for run in self.runs]
        counts = (
            msg("queue.outcome", n=labels.count(it), status=it) for it in dict.fromkeys(labels)
        )
        cost = fine_usd(from_dollars(self.spent_usd))
        if not self.runs:
            return msg("queue.digest_none")
        return msg("queue.digest", n=len(self.runs), cost=cost, counts=joined(", ", counts))

    @property
    def rows(self) -> list[Row]:
        rows = [run_row(run) for run in self.runs[:RUNS_SHOWN]]
        if len(self.runs) > RUNS_SHOWN:
            rows.append(Row("", msg("result.and_more", n=len(self.runs) - RUNS_SHOWN)))
        return rows + self.ending

    @property
    def ending(self) -> list[Row]:
        """The open questions, and why the runner stopped."""
        rows = [
            Row(
                msg("labels.questions"), joined("\n", [question_lines(it.questions), it.next or ""])
            )
            for it in self.runs
            if it.questions
        ]
        why = msg(f"queue.stopped_{self.stopped_because or 'not'}", n=self.queued)
        return [*rows, Row(msg("labels.queue"), why)]

    @property
    def text(self) -> str:
        lines = (joined(": ", [row.label, row.text]) for row in self.rows)
        return joined("\n", [self.headline, *lines, self.land or ""])


def run_row(run: RunView) -> Row:
    """A patch that waits is labelled with its verdict, and has the reason that decides it."""
    facts = "  ".join([run.run_id, fine_usd(from_dollars(run.cost_usd)), one_line(run.title, 60)])
    if run.proof and run.verdict and run.status in state.FINISHED:
        why = [it.message for it in run.proof.reasons if it.verdict in ("read", "failing")]
        label = msg("labels.to_read") if run.proof.verdict == "read" else run.verdict.text
        return Row(label, joined("\n", [facts, *why[:1]]), run.verdict.tone)
    return Row(run.status_word, joined("\n", [facts, run.reason or ""]), run.tone)


def _rank(run: Run) -> int:
    verdict = verdict_of(run) if run.progress.finished else None
    return BEST_FIRST.index(verdict) if verdict else len(BEST_FIRST)


def digest_of(services: Services, batch: Batch) -> Digest:
    runs = [services.runs.find(run_id) for run_id in services.queue.started_in(batch.id)]
    runs.sort(key=_rank)
    shown = [state.shown_status(run) for run in runs]
    return Digest(
        batch=batch.id,
        runs=[*map(view_of, runs)],
        outcomes={status: shown.count(status) for status in shown},
        verdicts=dict(
            Counter(it for run in runs if run.progress.finished and (it := verdict_of(run)))
        ),
        spent_usd=dollars(sum(run.cost for run in runs)),
        queued=services.queue.backlog()[0],
        stopped_because=batch.stopped_because,
        land="\n".join(_land_lines(runs)) or None,
    )


def _land_lines(runs: list[Run]) -> Iterator[str]:
    """One command for each project: for its proven patches, or else for all that can land."""
    good = defaultdict(list)
    for run in runs:
        if state.can_apply(run) and not run.has_strict_tier:
            good[run.root].append(run)
    for own in good.values():
        proven = [run for run in own if verdict_of(run) == "proven"]
        ids = [run.id for run in proven or own]
        many = "--proven" if proven else "--all"
        yield " ".join(["cody land", *(ids if len(ids) <= IDS_ON_A_LINE else [many])])
