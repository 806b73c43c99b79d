"""The checks of `cody doctor`. Each returns what it found, or raises an error with the fix."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from cody.app.proposals.settings import missing_tools
from cody.base.config.key import outside_secrets, read_key
from cody.base.config.project import PROJECT_FILE, load_project, setup_command
from cody.base.config.tiers import tier_named, tiers_in_force
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.money import brief_usd, usd
from cody.base.core.route import RouteClosed
from cody.base.core.secrets import KEY_NAME
from cody.base.core.text import shell_path
from cody.base.messages import joined, msg
from cody.confine.programs import find_program
from cody.environment.sandbox import chosen_backend
from cody.guards.layers import policy_of
from cody.money.credit.team import check_server
from cody.money.meter.upstream import Upstream
from cody.runs.context import required_rules
from cody.runs.services import Services
from cody.workers.claude.process import TESTED_VERSION, find_claude, require_recent_claude
from cody.workers.codex.account import codex_home, find_codex
from cody.workers.codex.turn import ready_codex
from cody.workers.versions import require_recent_git
from cody.workspace.git.listing import find_root


class Caution(CodyError):
    """Runs work, but the user should know."""


class Diagnosis(NamedTuple):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str


def attempt(name: str, test: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(name, "ok", test())
    except (CodyError, OSError) as error:
        return Diagnosis(name, "warn" if isinstance(error, Caution) else "fail", str(error))


def diagnose(config: Config) -> Iterator[Diagnosis]:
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
    if "codex" in config.settings.model_fields_set:
        yield attempt("codex", partial(_codex, config))
    elif find_program("codex") and codex_home().is_dir():
        found = attempt("codex", partial(_codex, config))
        yield found._replace(status="warn") if found.status == "fail" else found


def _git(config: Config) -> str:
    return require_recent_git(Path(config.folders.state))


def _claude(config: Config) -> str:
    program = find_claude(config)
    version = require_recent_claude(program, Path(config.folders.state))
    tested = msg("doctor.tested_with", version=TESTED_VERSION)
    return joined("; ", [f"{version}, {program}", "" if TESTED_VERSION in version else tested])


def _codex(config: Config) -> str:
    ready_codex(config)
    program, version = find_codex(config)
    return f"{version}, {program}"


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
    gauntlet = settings.gauntlet
    if missing := gauntlet and missing_tools(gauntlet, project.root, project.test):
        if setup_command(config, project):  # which may well install them for a run
            raise Caution(joined("\n", [msg("doctor.only_in_copy"), *missing]))
        raise CodyError(joined("\n", missing))
    if project.test:
        return msg("doctor.tests", command=project.test)
    has_file = (project.root / PROJECT_FILE).exists()  # which `init` would leave as it is
    return msg("doctor.test_left_out") if has_file else msg("doctor.no_tests")
