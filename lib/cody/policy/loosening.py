"""What a project asks for that counts only after `cody trust`."""

from __future__ import annotations

from collections.abc import Iterator

from cody.config.project import Project, ProjectSettings
from cody.policy.layers import WITNESS_MINUTES, has_harmless_log
from cody.policy.prefix import pattern_text
from cody.policy.rulefile import add_rules, no_rules


def loosenings(project: Project) -> Iterator[tuple[str, str]]:
    """A kind and a detail for each. A rule file that does not load raises CodyError."""
    settings = project.settings
    yield from _running(settings)
    yield from _opening(settings)
    yield from (("allows", pattern) for pattern in _allowed(project))
    yield from (("shares", folder) for folder in settings.copying.share)
    yield from (("skips", f"the check {rule}") for rule in settings.check.off)
    yield from (("role", name) for name in project.files if name.endswith(".md"))
    if settings.guard.log and not has_harmless_log(project):
        yield "logs to", settings.guard.log
    if (settings.guard.witness_minutes or 0) > WITNESS_MINUTES:
        yield "witness", f"lasts {settings.guard.witness_minutes:g} minutes"


def _running(settings: ProjectSettings) -> Iterator[tuple[str, str]]:
    gauntlet = settings.gauntlet
    commands = [settings.test, *(gauntlet.command_lines() if gauntlet else ())]
    yield from (("runs", command) for command in dict.fromkeys(commands) if command)
    if gauntlet:
        when = "at the end of each turn" if gauntlet.stop_hook else "when it is called"
        yield "gauntlet", f"runs the project's code and tools {when}"


def _opening(settings: ProjectSettings) -> Iterator[tuple[str, str]]:
    if settings.setup:
        yield "setup", f"{settings.setup} (with the network)"
    yield from (("opens", f"the port {port} of this machine") for port in settings.sandbox.ports)
    yield from (("opens", f"the host {domain}") for domain in settings.sandbox.domains)
    yield from (("reads", folder) for folder in settings.sandbox.read)


def _allowed(project: Project) -> list[str]:
    rules = no_rules()
    for name, text in project.files.items():
        if name.endswith(".rules"):
            add_rules(rules, text, str(project.root / name))
    return [pattern_text(rule) for rule in rules["rules"] if rule["decision"] == "allow"]
