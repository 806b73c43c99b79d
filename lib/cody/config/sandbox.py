"""The `[sandbox]` table and the `setup` command, which both config files may hold."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from cody.config.base import OneOrMany, Section
from cody.messages import msg

SETUP_HELP = "Builds the copy's own dependencies, with the network, before anything is spent."


def _host_name(written: str) -> str:
    name = written.strip().lower().rstrip(".")
    if re.fullmatch(r"(\*\.)?[\w-]+(\.[\w-]+)+", name):
        return name.encode("idna").decode()
    raise ValueError(msg("config.bad_host", given=written))


def _folder(written: str) -> str:
    if not written.strip():
        raise ValueError(msg("config.empty_folder"))
    return written.strip().replace("\\", "/")


Port = Annotated[int, Field(ge=1, le=65535)]
Ports = Annotated[list[Port], BeforeValidator(lambda it: it if isinstance(it, list) else [it])]
Domains = Annotated[list[Annotated[str, AfterValidator(_host_name)]], OneOrMany]
Folders = Annotated[list[Annotated[str, AfterValidator(_folder)]], OneOrMany]


class SandboxSettings(Section):
    ports: Ports = Field([], max_length=50, description="Loopback ports that the tests may reach.")
    domains: Domains = Field([], description="Hosts open to the worker's shell and the tests.")
    read: Folders = Field([], description="Folders that the worker may read, from this file's.")
