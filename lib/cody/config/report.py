"""The `[notify]` and `[dashboard]` tables."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from cody.config.base import OneOrMany, Section
from cody.core.secrets import remember
from cody.messages import msg

PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
PAGE_ENDINGS = (".html", ".htm")


def _service_url(written: str) -> str:
    url = written.strip()
    if not re.match(rf"\w+://|{PLACEHOLDER.pattern}$", url):
        raise ValueError(msg("config.bad_notify_url"))
    if not PLACEHOLDER.search(url):
        remember(url.partition("://")[2])
    return url


def _page_name(path: str) -> str:
    if path and not path.lower().endswith(PAGE_ENDINGS):
        raise ValueError(msg("config.bad_page"))
    return path


class Notify(Section):
    urls: Annotated[list[Annotated[str, AfterValidator(_service_url)]], OneOrMany] = Field(
        [], description="Apprise URLs. `${NAME}` is filled from the key file."
    )
    run_ended: bool = Field(False, description="Also send a notice when a run ends or asks.")


class Dashboard(Section):
    path: Annotated[str, AfterValidator(_page_name)] | None = Field(
        None, description="An HTML file to keep current, with the status as JSON beside it."
    )
