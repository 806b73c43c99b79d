"""What the page offers for a run: its actions, refined by the check against today's files."""

from __future__ import annotations

from collections.abc import Sequence

from cody.base.core.findings import Finding
from cody.base.store.records import Run
from cody.proof.check import CHANGED, DRIFT, NEVER_FORCED
from cody.proof.verdict import PARENT_STALE, UNPROVED, is_a_test_change, judgement_of
from cody.runs import state

_MENDED_BY_REBASE = {DRIFT, CHANGED, UNPROVED, PARENT_STALE}


def offers(run: Run, findings: Sequence[Finding]) -> list[str]:
    """`land` stands for `apply` where only a merge can get the patch in."""
    actions, pull = state.actions(run), run.delivery.pull
    forceable = (it for it in findings if it.rule not in NEVER_FORCED)
    conditions = {
        "apply": "apply" in actions and not findings,
        "land": "apply" in actions and findings,
        "accept": any(map(is_a_test_change, findings)),
        "force": not all(map(is_a_test_change, forceable)),
        "from_pr": "revise" in actions and pull and pull.is_open,
        "steer": run.status == "running" and run.kind == "run" and run.terms.steerable,
        "undo": "undo" in actions or run.delivery.landings,
        **_ways_to_mend(run, findings),
    }
    return [it for it, holds in (dict.fromkeys(actions, True) | conditions).items() if holds]


def _ways_to_mend(run: Run, findings: Sequence[Finding]) -> dict[str, object]:
    if "rebase" not in state.actions(run):
        return {}
    judgement, rules = judgement_of(run), {finding.rule for finding in findings}
    return {
        "accept_old": any(it.only_old_failures for it in run.refutations),
        "rebase": rules & _MENDED_BY_REBASE or not run.files,
        "resolve": run.progress.finished and (DRIFT in rules or run.delivery.left_out),
        "review": judgement and any(it.code == "unreviewed" for it in judgement.reasons),
        "prepare": run.progress.environment.setup_needed,
    }
