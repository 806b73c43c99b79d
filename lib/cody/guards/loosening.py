"""What a project asks for that counts only after `cody trust`."""

from __future__ import annotations

from collections.abc import Iterator

from cody.base.config.project import Project, ProjectSettings
from cody.base.messages import msg
from cody.guards.layers import WITNESS_MINUTES, has_harmless_log
from cody.guards.prefix import pattern_text
from cody.guards.rulefile import add_rules, no_rules


def loosenings(project: Project) -> Iterator[tuple[str, str]]:
    """The kind and the detail of each request. A rule file that does not load raises CodyError."""
    settings = project.settings
    yield from _running(settings)
    yield from _opening(settings)
    yield from (("allows", pattern) for pattern in _allowed(project))
    yield from (("shares", folder) for folder in settings.copying.share)
    yield from (("skips", msg("policy.the_check", rule=rule)) for rule in settings.check.off)
    for place in (*settings.proof.source, *settings.proof.judge):
        part = "source" if place in settings.proof.source else "judge"
        yield "proof", msg(f"proof.counts_as_{part}", glob=place)
    yield from (("role", name) for name in project.files if name.endswith(".md"))
    if settings.guard.log and not has_harmless_log(project):
        yield "logs to", settings.guard.log
    if (settings.guard.witness_minutes or 0) > WITNESS_MINUTES:
        yield "witness", msg("policy.lasts", minutes=settings.guard.witness_minutes)


def kind_label(kind: str) -> str:
    return msg(f"policy.kind_{kind.replace(' ', '_')}")


def _running(settings: ProjectSettings) -> Iterator[tuple[str, str]]:
    gauntlet = settings.gauntlet
    commands = [settings.test, *settings.checks, *(gauntlet.command_lines() if gauntlet else ())]
    yield from (("runs", command) for command in dict.fromkeys(commands) if command)
    yield from (("runs", f"{suite.path}: {suite.test}") for suite in settings.suites)
    if gauntlet:
        yield (
            "gauntlet",
            msg("policy.gauntlet_at_stop" if gauntlet.stop_hook else "policy.gauntlet"),
        )


def _opening(settings: ProjectSettings) -> Iterator[tuple[str, str]]:
    if settings.setup:
        yield "setup", msg("policy.with_network", command=settings.setup)
    yield from (("opens", msg("policy.port", port=port)) for port in settings.sandbox.ports)
    yield from (("opens", msg("policy.host", domain=domain)) for domain in settings.sandbox.domains)
    yield from (("reads", folder) for folder in settings.sandbox.read)
    for glob in settings.copying.open_encrypted:
        yield "reads", msg("policy.encrypted", glob=glob)


def _allowed(project: Project) -> list[str]:
    rules = no_rules()
    for name, text in project.files.items():
        if name.endswith(".rules"):
            add_rules(rules, text, str(project.root / name))
    return [pattern_text(rule) for rule in rules["rules"] if rule["decision"] == "allow"]
