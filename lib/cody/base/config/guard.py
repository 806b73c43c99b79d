"""Settings for command rules and guards."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from cody.base.config.base import AnyCase, OneOrMany, Regex, Section
from cody.base.messages import msg

Kind = Literal[
    "forbidden-command",
    "forbidden-text",
    "kept-text",
    "create-only",
    "naming",
    "together",
    "prerequisite",
    "owner",
]
Surface = Literal["session", "changes"]
BOTH: tuple[Surface, ...] = ("session", "changes")
# The surfaces on which a kind can be judged, the keys that it needs, and those that it may have.
KINDS: dict[str, tuple[tuple[Surface, ...], set[str], set[str]]] = {
    "forbidden-command": (("session",), {"pattern"}, set()),
    "forbidden-text": (BOTH, {"pattern"}, {"paths"}),
    "kept-text": (BOTH, {"pattern"}, {"paths"}),
    "create-only": (BOTH, {"paths"}, set()),
    "naming": (BOTH, {"paths", "pattern"}, set()),
    "together": (("changes",), {"paths", "companions"}, set()),
    "prerequisite": (("session",), {"first"}, {"paths", "pattern"}),
    "owner": (("session",), {"paths", "agents"}, set()),
}


def _inside_project(pattern: str) -> str:
    if not pattern.strip("! ") or re.match(r"!?(~[/\\]|\w:[/\\])|(.*[/\\])?\.\.([/\\]|$)", pattern):
        raise ValueError(msg("config.pattern_outside", pattern=pattern))
    return pattern


Globs = Annotated[list[Annotated[str, AfterValidator(_inside_project)]], OneOrMany]


class Discipline(Section):
    id: str = Field(pattern=r"^\S+$", description="The name in messages and in the verdict log.")
    why: str = Field(min_length=1, description="The reason, as the model and the user read it.")
    kind: Annotated[Kind, AnyCase] = Field(description="What is judged; see the guards' page.")
    enforce: Annotated[Literal["advise", "block"], AnyCase] = Field(
        "advise", description="`advise` lets a breach through with a note, `block` stops it."
    )
    supply: Annotated[Literal["error", "pass"], AnyCase] = Field(
        "error", description="If an input is missing: `error` blocks, `pass` logs `skipped`."
    )
    on: Annotated[list[Annotated[Surface, AnyCase]], OneOrMany] = Field(
        [], description="`session`, `changes` or both. By default, wherever the kind can be judged."
    )
    paths: Globs = Field([], description="The scope, as globs. For text, all files by default.")
    pattern: Regex = Field("", description="The command, text or file name that the kind looks at.")
    companions: Globs = Field([], description="For `together`: the files that must change too.")
    first: Regex = Field("", description="For `prerequisite`: the command that must succeed first.")
    agents: Annotated[list[str], OneOrMany] = Field(
        [], description="For `owner`: who may edit. `main`, `worker`, or a subagent's name."
    )

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Discipline:
        surfaces, needed, optional = KINDS[self.kind]
        given = {
            key
            for key in ("paths", "pattern", "companions", "first", "agents")
            if getattr(self, key)
        }
        subject = msg("config.entry", kind=self.kind, id=self.id)
        if missing := needed - given:
            raise ValueError(
                msg("config.entry_needs", entry=subject, keys=", ".join(sorted(missing)))
            )
        if extra := given - needed - optional:
            raise ValueError(
                msg("config.entry_takes_no", entry=subject, keys=", ".join(sorted(extra)))
            )
        if self.kind == "prerequisite" and not given & optional:
            raise ValueError(msg("config.entry_waits", entry=subject))
        if wrong := set(self.on) - set(surfaces):
            raise ValueError(
                msg("config.entry_surface", entry=subject, wrong=wrong.pop(), right=surfaces[0])
            )
        return self

    def compiled(self) -> Any:
        """As `cody.guards.model.Discipline`, with the defaults that depend on the kind."""
        everywhere = ["*"] if self.kind.endswith("-text") else []
        defaults = {"on": self.on or list(KINDS[self.kind][0]), "paths": self.paths or everywhere}
        return {**self.model_dump(), **defaults}


class Guard(Section):
    protected: Globs = Field([], description="Files and folders that no agent may change.")
    disciplines: list[Discipline] = Field([], description="Rules of conduct, each of one kind.")
    log: str | None = Field(None, description="The verdict log, relative to the file that sets it.")
    witness_minutes: float | None = Field(
        None, gt=0, le=1440, description="How long `/cody-witness` lasts; 10 if it is not set."
    )

    @model_validator(mode="after")
    def _ids_differ(self) -> Guard:
        seen = set()
        for discipline in self.disciplines:
            if discipline.id in seen:
                raise ValueError(msg("config.same_id", id=discipline.id))
            seen.add(discipline.id)
        return self


class Rules(Section):
    folders: Annotated[list[str], OneOrMany] = Field(
        [], description="More folders of `.rules` files, such as `~/.codex/rules`."
    )


class Managed(Section):
    """The machine's `cody.toml`."""

    guard: Guard = Field(default_factory=Guard)
