"""The part of a run's record that says what was built for it, and what its sandbox had open."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict

HASH_SHOWN = 12  # characters of a patch's hash, for `cody prepare`


class Environment(BaseModel):
    model_config = ConfigDict(defer_build=True)

    given_setup: str | None = None  # by `--setup`
    setup: str | None = None  # the command in force
    setup_patch: str | None = None  # the hash of the patch that the user let it run on
    setup_needed: list[str] = []  # dependency files that have changed since it ran
    ports: list[int] = []
    domains: list[str] = []
    read: list[str] = []
