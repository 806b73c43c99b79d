from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from typing import Any

import click

from cody.app.doctor import Diagnosis, attempt, diagnose
from cody.base.config.user import Config, load_config
from cody.base.core.errors import CodyError
from cody.base.core.money import USD, dollars, fine_usd, usd
from cody.base.core.text import one_line
from cody.base.messages import localized, msg
from cody.cli.options import confirm, json_option
from cody.cli.output import print_json, say, style
from cody.cli.results import open_client
from cody.cli.scripted_setup import sample_repository, sample_tests, scripted_setup
from cody.cli.working import watching
from cody.environment.sandbox import chosen_backend
from cody.testing import sample

LIVE_BUDGET = 4 * USD // 100
_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command("doctor")
@click.option("--live", is_flag=True, help="Also do one small run on the real API, after asking.")
@click.option("--yes", is_flag=True, help="Do not ask before --live.")
@json_option
def command(live: bool, yes: bool, as_json: bool) -> int:
    """Try each thing that a run needs, and give the fix. Exits 1 if a run would fail."""
    question = msg("doctor.ask_live", budget=usd(LIVE_BUDGET))
    outcomes = []
    for outcome in _outcomes(live=live and (yes or confirm(question))):
        outcomes.append(outcome)
        if not as_json:
            status = style(f"{outcome.status:<6}", fg=_COLOURS[outcome.status])
            say(
                status,
                f"{outcome.name:<9}",
                localized(outcome.detail).replace("\n", "\n" + " " * 15),
            )
    ok = all(outcome.status != "fail" for outcome in outcomes)
    if as_json:
        print_json({"ok": ok, "checks": [outcome._asdict() for outcome in outcomes]})
    return int(not ok)


def _outcomes(*, live: bool) -> Iterator[Diagnosis]:
    yield (loaded := attempt("config", lambda: load_config().folders.config_file))
    if loaded.status == "ok":
        config = load_config()
        yield from diagnose(config)
        yield attempt("worker", lambda: _scripted_run(config))
        if live:
            yield attempt("live", _live_run)


def _scripted_run(config: Config) -> str:
    with scripted_setup(config, (sample.SHELL_CALL, *sample.SCRIPT)) as stage:
        words = ("run", sample.TASK, "--test", sample_tests(), "--json")
        done = stage.cody(*words, stdout=subprocess.PIPE)
    if done.returncode:
        result = json.loads(done.stdout or "{}")
        cause = result.get("error") or result.get("reason") or result.get("test_output")
        cause = cause or done.stderr[-300:].decode(errors="replace")
        raise CodyError(msg("doctor.scripted_failed", cause=cause))
    return _judge_shell(stage.api.tool_results()[0], sandboxed=chosen_backend(config) is not None)


def _judge_shell(output: str, *, sandboxed: bool) -> str:
    """A sandbox can start, and still fail each command that Claude Code runs in it."""
    if sample.SHELL_WORD not in output.splitlines():
        fix = msg("doctor.mend_shell")
        raise CodyError(msg("doctor.shell_failed", output=one_line(output, 200), fix=fix))
    return msg("doctor.scripted_sandboxed") if sandboxed else msg("doctor.scripted")


def _live_run() -> str:
    with sample_repository() as repository, open_client() as client, watching() as watched:
        terms: dict[str, Any] = {"model": "haiku", "effort": "low", "timeout": 180, **watched}
        budget = dollars(LIVE_BUDGET)
        run = client.run(
            sample.TASK, repo=repository, budget=budget, caller="doctor", **terms
        ).record
        client.discard(run.id)
    if run.status in ("failed", "stopped") or run.estimated_cost:
        cause = run.progress.reason or msg("doctor.no_usage")
        raise CodyError(msg("doctor.live_failed", cause=cause, cost=fine_usd(run.cost)))
    return msg("doctor.live", cost=fine_usd(run.cost))
