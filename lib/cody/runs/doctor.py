"""The checks of `cody doctor`. Each returns what it found, or raises an error with the fix."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from cody.config.key import KEY_NAME, outside_secrets, read_key
from cody.config.project import PROJECT_FILE, load_project
from cody.config.tiers import tier_named, tiers_in_force
from cody.config.user import Config
from cody.core.errors import CodyError
from cody.core.money import brief_usd, usd
from cody.core.route import RouteClosed
from cody.core.text import shell_path
from cody.credit.team import check_server
from cody.gauntlet.propose import missing_tools
from cody.messages import joined, msg
from cody.meter.upstream import Upstream
from cody.policy.layers import policy_of
from cody.runs.rule_files import required_rules
from cody.runs.sandbox import chosen_backend
from cody.runs.versions import require_recent_claude, require_recent_git
from cody.services import Services
from cody.worker.claude import TESTED_VERSION, find_claude
from cody.workspace.listing import find_root


class Caution(CodyError):
    """Runs work, but the user should know."""


class Outcome(NamedTuple):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str


def attempt(name: str, test: Callable[[], str]) -> Outcome:
    try:
        return Outcome(name, "ok", test())
    except (CodyError, OSError) as error:
        return Outcome(name, "warn" if isinstance(error, Caution) else "fail", str(error))


def diagnose(config: Config) -> Iterator[Outcome]:
    for test in (
        _git,
        _claude,
        _sandbox,
        _key,
        _ledger,
        _credit,
        _network,
        _tiers,
        _rules,
        _project,
    ):
        yield attempt(test.__name__.lstrip("_"), partial(test, config))


def _git(config: Config) -> str:
    return require_recent_git(Path(config.folders.state))


def _claude(config: Config) -> str:
    program = find_claude(config)
    version = require_recent_claude(program, Path(config.folders.state))
    tested = msg("doctor.tested_with", version=TESTED_VERSION)
    return joined("; ", [f"{version}, {program}", "" if TESTED_VERSION in version else tested])


def _sandbox(config: Config) -> str:
    if not (backend := chosen_backend(config)):
        raise Caution(msg("doctor.no_sandbox", why=msg("sandbox.off")))
    return msg("doctor.sandbox", backend=backend)


def _key(config: Config) -> str:
    file = config.key_file
    if not read_key(file):
        raise CodyError(msg("doctor.no_key", file=file))
    if KEY_NAME in outside_secrets(file):
        return msg("shared.key_from_environment")
    if sys.platform != "win32" and file.stat().st_mode & 0o077:
        raise Caution(msg("doctor.key_readable", file=shell_path(str(file))))
    return msg("doctor.key", file=file)


def _ledger(config: Config) -> str:
    with Services(config) as services:
        if not (shared := services.shared_ledger()):
            return config.folders.ledger
        return check_server(shared)


def _credit(config: Config) -> str:
    with Services(config) as services:
        route = services.ledger.route(
            budget=config.settings.tiers[config.settings.worker.tier].budget
        )
    if not route.is_open:
        raise RouteClosed(route)
    return msg(
        "doctor.credit", balance=usd(route.standing["balance"]), floor=brief_usd(route.floor)
    )


def _network(config: Config) -> str:
    Upstream(config.settings.api.base_url).close()
    return msg("doctor.network", url=config.settings.api.base_url)


def _tiers(config: Config) -> str:
    models = {name: config.priced_model(it.model) for name, it in tiers_in_force(config).items()}
    usual = config.settings.worker.tier
    tier = tier_named(config, usual)
    return msg(
        "doctor.tiers",
        tier=usual,
        model=models[usual],
        effort=tier.effort,
        budget=brief_usd(tier.budget),
    )


def _rules(config: Config) -> str:
    rules = required_rules(config, find_root(Path.cwd()).name)
    return msg("doctor.rules", n=len(rules))


def _project(config: Config) -> str:
    project = load_project(find_root(Path.cwd()), config.folders)
    policy_of(config, project)
    settings = project.settings
    if project.files and not project.trusted:
        raise Caution(msg("doctor.untrusted", file=PROJECT_FILE))
    if missing := settings.gauntlet and missing_tools(
        settings.gauntlet, project.root, project.test
    ):
        raise CodyError(joined("\n", missing))
    if project.test:
        return msg("doctor.tests", command=project.test)
    has_file = (project.root / PROJECT_FILE).exists()  # which `init` would leave as it is
    return msg("doctor.test_left_out") if has_file else msg("doctor.no_tests")
