from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator

import click

from cody.cli.options import confirm, json_option
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client
from cody.cli.scripted_setup import sample_repository, sample_tests, scripted_setup
from cody.cli.working import watching
from cody.client.work import RunOptions, Terms
from cody.config.user import Config, load_config
from cody.core.errors import CodyError
from cody.core.money import USD, dollars, fine_usd, usd
from cody.runs.doctor import Outcome, attempt, diagnose
from cody.testing import sample

LIVE_BUDGET = 4 * USD // 100
_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command("doctor")
@click.option("--live", is_flag=True, help="Also do one small run on the real API, after asking.")
@click.option("--yes", is_flag=True, help="Do not ask before --live.")
@json_option
def command(live: bool, yes: bool, as_json: bool) -> int:
    """Try each thing that a run needs, and give the fix. Exits 1 if a run would fail."""
    question = f"Spend at most {usd(LIVE_BUDGET)} of your credit on a test run?"
    outcomes = []
    for outcome in _outcomes(live=live and (yes or confirm(question))):
        outcomes.append(outcome)
        if not as_json:
            status = style(f"{outcome.status:<6}", fg=_COLOURS[outcome.status])
            say(status, f"{outcome.name:<9}", outcome.detail.replace("\n", "\n" + " " * 15))
    ok = all(outcome.status != "fail" for outcome in outcomes)
    if as_json:
        print_json({"ok": ok, "checks": [outcome._asdict() for outcome in outcomes]})
    return int(not ok)


def _outcomes(*, live: bool) -> Iterator[Outcome]:
    yield (loaded := attempt("config", lambda: load_config().folders.config_file))
    if loaded.status == "ok":
        config = load_config()
        yield from diagnose(config)
        yield attempt("worker", lambda: _scripted_run(config))
        if live:
            yield attempt("live", _live_run)


def _scripted_run(config: Config) -> str:
    with scripted_setup(config) as stage:
        words = ("run", sample.TASK, "--test", sample_tests(), "--json")
        done = stage.cody(*words, stdout=subprocess.PIPE)
    if done.returncode:
        result = json.loads(done.stdout or "{}")
        cause = result.get("error") or result.get("reason") or result.get("test_output")
        raise CodyError(f"A run with a scripted model failed: {cause or done.stderr[-300:]!s}")
    return "a run with a scripted model went through, at no cost"


def _live_run() -> str:
    with sample_repository() as repository, open_client() as client, watching() as watched:
        terms: Terms = {"model": "haiku", "effort": "low", "timeout": 180, "caller": "doctor"}
        options: RunOptions = {
            "repo": repository,
            "budget": dollars(LIVE_BUDGET),
            **terms,
            **watched,
        }
        run = client.run(sample.TASK, **options).record
        client.discard(run.id)
    if run.status in ("failed", "stopped") or run.estimated_cost:
        cause = run.reason or "A reply came without its usage, so its cost is an estimate."
        raise CodyError(f"{cause} It cost {fine_usd(run.cost)}.")
    return f"the API answered, for {fine_usd(run.cost)}; compare that with the Console's Usage page"
