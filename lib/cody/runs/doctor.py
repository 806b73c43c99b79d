"""Trying each thing that a run needs. A test returns what it found, or raises the fix."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from cody.config.key import read_key
from cody.config.project import PROJECT_FILE, load_project
from cody.config.tiers import tier_named, tiers_in_force
from cody.config.user import Config
from cody.core.errors import CodyError
from cody.core.money import brief_usd, usd
from cody.core.text import count, one_line, shell_path
from cody.gauntlet.propose import missing_tools
from cody.meter.upstream import Upstream
from cody.policy.layers import policy_of
from cody.process.environment import system_environment
from cody.process.shell import Shell
from cody.runs.rule_files import required_rules
from cody.runs.sandbox import available_sandboxes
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
    for test in (_git, _claude, _sandbox, _key, _credit, _network, _tiers, _rules, _project):
        yield attempt(test.__name__.lstrip("_"), partial(test, config))


def _version(program: str, fix: str) -> str:
    env = system_environment() | {"HOME": os.devnull}
    finished = Shell(Path(sys.prefix), env).run([program, "--version"], 30)
    if not finished.ok:
        raise CodyError(f"{program} does not start ({one_line(finished.output)}). {fix}")
    return one_line(finished.output)


def _git(config: Config) -> str:
    return _version("git", "Install git, and put it on PATH.")


def _claude(config: Config) -> str:
    program = find_claude(config)
    version = _version(str(program), "Install Claude Code again.")
    tested = "" if version.startswith(TESTED_VERSION) else f"; cody is tested with {TESTED_VERSION}"
    return f"{version}, {program}{tested}"


def _sandbox(config: Config) -> str:
    if why_not := available_sandboxes(config).why_not:
        raise Caution(f"{why_not}. Without one, the worker's code runs with your rights.")
    return "for the worker and the tests"


def _key(config: Config) -> str:
    file = config.key_file
    if not read_key(file):
        raise CodyError(f"There is no key in {file}. Give it with `cody key set`.")
    if sys.platform != "win32" and file.stat().st_mode & 0o077:
        raise Caution(f"Others can read the key. Run: chmod 600 {shell_path(str(file))}")
    return f"in {file}"


def _credit(config: Config) -> str:
    with Services(config) as services:
        route = services.ledger.route(
            budget=config.settings.tiers[config.settings.worker.tier].budget
        )
    if not route.is_open:
        raise CodyError(f"The API route is closed: {route.explain()}.")
    return f"{usd(route.standing['balance'])}, floor {brief_usd(route.floor)}"


def _network(config: Config) -> str:
    Upstream(config.settings.api.base_url).close()
    return f"proxy and certificate settings load; `--live` tries {config.settings.api.base_url}"


def _tiers(config: Config) -> str:
    models = {name: config.priced_model(it.model) for name, it in tiers_in_force(config).items()}
    usual = config.settings.worker.tier
    tier = tier_named(config, usual)
    return f"{usual} by default: {models[usual]} {tier.effort}, {brief_usd(tier.budget)}"


def _rules(config: Config) -> str:
    rules = required_rules(config, find_root(Path.cwd()).name)
    return f"workers must read {count(len(rules), 'rule file')}"


def _project(config: Config) -> str:
    project = load_project(find_root(Path.cwd()), config.folders)
    policy_of(config, project)
    settings = project.settings
    if project.files and not project.trusted:
        raise Caution(f"The commands of {PROJECT_FILE} do not run. Allow them with `cody trust`.")
    if missing := settings.gauntlet and missing_tools(
        settings.gauntlet, project.root, project.test
    ):
        raise CodyError("\n".join(missing))
    return f"tests: {project.test}" if project.test else "no test command; `cody init` proposes one"
