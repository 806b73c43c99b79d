"""Reads the managed, user and project layers, and compiles them into one policy."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from cody.base.config.base import CONFIG_LIMIT, parse_toml, validate
from cody.base.config.guard import Guard, Managed
from cody.base.config.project import (
    Project,
    ProjectSettings,
    load_project,
    parse_project,
    trust_record,
)
from cody.base.config.user import Config, load_config
from cody.base.core.errors import CodyError
from cody.base.core.files import read_text, stamp
from cody.base.core.paths import Folders
from cody.base.core.roots import (
    GUARDED_MARK,
    PROJECT_FILE,
    PROJECT_RULES,
    project_root,
    project_roots,
)
from cody.base.messages import msg
from cody.guards.cache import MANAGED_VARIABLE, keep_policy
from cody.guards.model import Layer, Policy
from cody.guards.places import (
    guard_state,
    is_guarded,
    relative,
)
from cody.guards.rulefile import add_rules, bom_warning, read_rule_file
from cody.guards.verdicts import default_log

WITNESS_MINUTES = 10
T = TypeVar("T")


def managed_folders() -> list[Path]:
    """The machine's policy folder, and any that the variable adds. It cannot replace the first."""
    places = {
        "win32": os.path.join(os.environ.get("PROGRAMDATA", "C:\\ProgramData"), "cody"),
        "darwin": "/Library/Application Support/cody",
    }
    folders = (places.get(sys.platform, "/etc/cody"), os.environ.get(MANAGED_VARIABLE))
    return [Path(os.path.realpath(folder)) for folder in folders if folder]


def parse_managed(text: str, source: Path | str) -> Managed:
    return validate(Managed, parse_toml(text, source), source)


def new_layer(name: str, source: Path | str, guard: Guard | None = None) -> Layer:
    return {
        "name": name,
        "source": str(source),
        "rules": [],
        "executables": {},
        "protected": guard.protected if guard else [],
        "disciplines": [entry.compiled() for entry in guard.disciplines] if guard else [],
    }


def compile_policy(folders: Folders, root: str | None) -> Policy:
    """Compile and cache all layers. A file that does not load is listed under `faults`."""
    compiler = _Compiler(folders, root)
    compiler.add_user(compiler.attempt(folders.config_file, "user", lambda: load_config(folders)))
    if root:
        compiler.read_project(Path(root))
    policy = compiler.finish()
    keep_policy(folders, root, policy)
    return policy


def policy_at(folders: Folders, folder: str) -> Policy:
    """The policy of the nearest project at or above a folder, or else of the other layers."""
    root = next(project_roots(folder), None)
    policy = compile_policy(folders, root)
    policy["root"] = root or project_root(folder)
    return policy


def policy_of(config: Config, project: Project) -> Policy:
    """The policy of settings that are already loaded. A fault is an error here."""
    compiler = _Compiler(config.folders, os.path.realpath(project.root))
    compiler.add_user(config)
    compiler.add_project(project)
    return without_faults(compiler.finish())


def without_faults(policy: Policy) -> Policy:
    if policy["faults"]:
        raise CodyError(policy["faults"][0]["message"])
    return policy


def has_harmless_log(project: Project) -> bool:
    """Whether the log is a log file inside the project, and so needs no trust."""
    inside = relative(_log_of(project), os.path.realpath(project.root))
    return inside is not None and inside.endswith((".log", ".jsonl"))


def _log_of(project: Project) -> str:
    return os.path.realpath(project.root / os.path.expanduser(project.settings.guard.log or ""))


class _Compiler:
    def __init__(self, folders: Folders, root: str | None) -> None:
        self.folders = folders
        self.managed_log: str | None = None
        self.minutes: list[float] = []
        self.policy: Policy = {
            "root": root or "",
            "has_project": root is not None,
            "guarded": False,
            "layers": [],
            "own_files": {guard_state(folders): True, os.path.join(folders.state, "trust"): True},
            "faults": [],
            "notes": [],
            "log": default_log(folders),
            "witness_minutes": WITNESS_MINUTES,
            "language": "en",
            "sources": {},
        }
        for folder in managed_folders():
            self.add_managed(folder)

    def watch(self, *paths: Path | str) -> None:
        """Stamp files for the cache. Do so before reading them, so that no edit is missed."""
        for path in paths:
            self.policy["sources"].setdefault(str(path), stamp(path))

    def attempt(self, file: Path | str, kind: str, load: Callable[[], T]) -> T | None:
        self.watch(file)
        try:
            return load()
        except CodyError as error:
            self.policy["faults"].append({"file": str(file), "kind": kind, "message": str(error)})
            return None

    def rule_files(self, folder: Path) -> list[Path]:
        self.watch(folder)
        return sorted(folder.glob("*.rules"))

    def add_rule_files(
        self, layer: Layer, files: Iterable[Path], read: Callable[[Path], str]
    ) -> None:
        def add(file: Path) -> None:
            add_rules(layer, read(file), str(file))
            self.policy["notes"] += filter(None, [bom_warning(file)])

        for file in files:
            self.attempt(file, "rules", functools.partial(add, file))
        self.policy["layers"].append(layer)

    def add_managed(self, folder: Path) -> None:
        file = folder / PROJECT_FILE

        def load() -> Guard:
            return parse_managed(read_text(file, CONFIG_LIMIT) if stamp(file) else "", file).guard

        guard = self.attempt(file, "managed", load)
        if guard and guard.log:
            self.managed_log = os.path.normpath(folder / os.path.expanduser(guard.log))
        self.limit_witness(guard)
        self.policy["own_files"][str(folder)] = True
        layer = new_layer("managed", file, guard)
        self.add_rule_files(layer, self.rule_files(folder / "rules"), read_rule_file)

    def add_user(self, config: Config | None) -> None:
        guard = config.settings.guard if config else None
        folders = [Path(self.folders.config, "rules")]
        if config:
            self.policy["language"] = config.settings.language
            folders += map(config.path, config.settings.rules.folders)
            if guard and guard.log:
                self.policy["log"] = os.path.normpath(config.path(guard.log))
        self.limit_witness(guard)
        self.policy["notes"] += [
            msg("policy.no_rule_folder", folder=f) for f in folders[1:] if not f.is_dir()
        ]
        for path in (Path(self.folders.config_file), *folders):
            self.policy["own_files"].setdefault(os.path.realpath(path), False)
        files = [file for folder in dict.fromkeys(folders) for file in self.rule_files(folder)]
        self.add_rule_files(
            new_layer("user", self.folders.config_file, guard), files, read_rule_file
        )

    def read_project(self, root: Path) -> None:
        file = root / PROJECT_FILE
        agents = root / ".cody" / "agents"
        self.watch(file, root / GUARDED_MARK, trust_record(root, self.folders), agents)
        self.watch(*agents.glob("*.md"))
        self.policy["guarded"] = is_guarded(str(root))
        texts = {
            rules: self.attempt(rules, "rules", functools.partial(read_rule_file, rules))
            for rules in self.rule_files(root / PROJECT_RULES)
        }
        settings = self.attempt(file, "project", lambda: self.read_settings(file))
        project = None
        if settings and None not in texts.values():
            project = self.attempt(file, "project", lambda: load_project(root, self.folders))
        # One broken file takes away the trust, and nothing that the others tighten.
        files = {path.relative_to(root).as_posix(): text or "" for path, text in texts.items()}
        self.add_project(project or Project(root, settings or ProjectSettings(), files, False))

    def read_settings(self, file: Path) -> ProjectSettings:
        if file.exists():
            return parse_project(read_text(file, CONFIG_LIMIT), file)
        if self.policy["guarded"]:
            raise CodyError(msg("policy.missing_file", file=file))
        return ProjectSettings()

    def add_project(self, project: Project) -> None:
        guard = project.settings.guard
        layer = new_layer("project", project.root / PROJECT_FILE, guard)
        texts = {project.root / name: text for name, text in project.files.items()}
        self.add_rule_files(layer, (f for f in texts if f.suffix == ".rules"), texts.__getitem__)
        self.take_guard_settings(project)
        self.withhold_allow_rules(layer, project)

    def take_guard_settings(self, project: Project) -> None:
        guard = project.settings.guard
        if project.trusted or (guard.witness_minutes or 0) <= WITNESS_MINUTES:
            self.limit_witness(guard)
        if guard.log and (project.trusted or has_harmless_log(project)):
            self.policy["log"] = _log_of(project)
        elif guard.log:
            self.policy["notes"].append(msg("policy.log_waits", log=guard.log))

    def withhold_allow_rules(self, layer: Layer, project: Project) -> None:
        allowing = [rule for rule in layer["rules"] if rule["decision"] == "allow"]
        if allowing and not project.trusted:
            layer["rules"] = [rule for rule in layer["rules"] if rule["decision"] != "allow"]
            self.policy["notes"].append(msg("policy.allow_waits"))

    def limit_witness(self, guard: Guard | None) -> None:
        if guard and guard.witness_minutes:
            self.minutes.append(guard.witness_minutes)

    def finish(self) -> Policy:
        policy = self.policy
        policy["log"] = self.managed_log or policy["log"]
        policy["own_files"][policy["log"]] = True
        policy["witness_minutes"] = min(self.minutes, default=WITNESS_MINUTES)
        policy["layers"] = [
            layer
            for layer in policy["layers"]
            if layer["rules"] or layer["protected"] or layer["disciplines"]
        ]
        return policy
