"""What the policies above a project, in its repository, ask of a run in that project.

Only what tightens is passed down, with its paths restated from the project's own root.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from cody.base.config.project import Project, load_project
from cody.base.config.user import Config
from cody.base.config.work import ContentRule
from cody.base.core.globs import patterns_below
from cody.base.core.roots import project_roots, repository_root
from cody.guards.layers import policy_of
from cody.guards.model import Layer


def enclosing_layers(config: Config, project: Project) -> list[Layer]:
    """Their command rules, protected paths and disciplines, for the worker's hook."""
    return [
        _layer_below(layer, folder)
        for outer, folder in _enclosing(config, project)
        for layer in policy_of(config, outer)["layers"]
        if layer["name"] == "project"
    ]


def enclosing_content_rules(config: Config, project: Project) -> list[ContentRule]:
    return [
        rule.model_copy(update={"paths": patterns_below(rule.paths, folder)})
        for outer, folder in _enclosing(config, project)
        for rule in outer.settings.check.rules
    ]


def _enclosing(config: Config, project: Project) -> Iterator[tuple[Project, str]]:
    """Each project above this one, and the way from it down to this one."""
    root = project.root.resolve()
    top = Path(repository_root(root) or root)
    for outer in map(Path, project_roots(root)):
        if outer != root and outer.is_relative_to(top):
            yield load_project(outer, config.folders), root.relative_to(outer).as_posix()


def _layer_below(layer: Layer, folder: str) -> Layer:
    layer["rules"] = [rule for rule in layer["rules"] if rule["decision"] != "allow"]
    layer["protected"] = patterns_below(layer["protected"], folder)
    for discipline in layer["disciplines"]:
        discipline["paths"] = patterns_below(discipline["paths"], folder)
    return layer
